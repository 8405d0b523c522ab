from dataclasses import replace

import pytest

from sdsum.views.evaluation.advice import advice
from sdsum.views.evaluation.page import as_page
from sdsum.views.evaluation.problems import InputProblems
from sdsum_core.evaluation.boundaries import BoundaryEvaluation
from sdsum_core.evaluation.results import FoldDetails
from sdsum_core.stories.scores import BoundaryScores
from tests.helpers.pages import Page
from tests.product.views.evaluation.results import evaluation

# Lead scores 0.1, 0.2, 0.3 and 0.2, and the default is mrle.
WORSE, UNSURE, BETTER = [0.0, 0.1, 0.21, 0.1], [0.9, 0.0, 0.8, 0.1], [0.3, 0.41, 0.5, 0.4]
CLOSE, BEST = [0.4, 0.35, 0.5, 0.4], [0.4, 0.5, 0.61, 0.5]


@pytest.mark.parametrize(
    ("scores", "action", "options"),
    [
        ({}, "Compare more methods.", None),
        ({"mrle": BETTER, "mre": CLOSE}, "Use mrle, the default method.", None),
        ({"mrle": UNSURE}, "Use mrle, the default method.", None),
        ({"mrle": BETTER, "dpc-sum:dbow": BEST}, "Use dpc-sum:dbow.", "--method dpc-sum --vectors dbow"),
        ({"mrle": UNSURE, "mre": BETTER}, "Use mre.", "--method mre"),
        ({"mrle": WORSE}, "Use lead.", "--method lead"),
        ({"mre": UNSURE}, "Use lead.", "--method lead"),
    ],
)
def test_the_advice_follows_the_intervals(scores, action, options):
    given = advice(evaluation(scores))
    assert (given.action, given.options) == (action, options)


def test_cross_validation_advises_training():
    found = replace(evaluation({"default": BETTER}, "default"), folds=FoldDetails(["mre"] * 2, None, 0))
    assert advice(found).action == "Use the default method of a model trained on these stories."


def test_boundaries_are_shown_alone_or_after_the_summaries():
    scores = BoundaryScores(hits=3, true=4, found=6, windows=10, pk_errors=1, window_diff_errors=2)
    boundaries = BoundaryEvaluation({"built-in": scores}, programmes=2, strung=0, in_archive=2, trained_on=0)

    alone, both = (Page(as_page(found, InputProblems(), boundaries)) for found in (None, evaluation({})))

    assert alone.texts("h1") == ["The built-in finder finds 75% of the story boundaries."]
    assert alone.texts("td") == ["0.600", "0.500", "0.750", "0.100", "0.200"]
    assert "Story boundaries in 2 programmes" in both.text
