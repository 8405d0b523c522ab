import json
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sdsum.views.evaluation import wording
from sdsum.views.evaluation.charts import Axis, Record
from sdsum.views.evaluation.document import as_json
from sdsum.views.evaluation.page import as_page
from sdsum.views.evaluation.problems import InputProblems
from sdsum.views.evaluation.table import table_lines
from sdsum_core.evaluation.held_out import evaluate
from sdsum_core.evaluation.results import FoldDetails
from sdsum_core.inputs import Stories
from sdsum_core.model import Model
from sdsum_core.registry import METHODS, VECTORS
from sdsum_core.settings import Limit
from tests.product.views.evaluation.results import evaluation


def table(found):
    return [line.text for line in table_lines(found, InputProblems())]


def test_the_table():
    found = evaluation({"ulm": [0.1, 0.1, 0.2, 0.2], "mrle": [0.21, 0.29, 0.41, 0.29]})

    assert table(found) == [
        "Mean F1 of 4 stories, ratio 0.1, model 0123",
        "",
        "method                  R-1   R-2   R-L R-Lsum length     R-2 over lead ms/story",
        "oracle                0.600 0.600 0.600  0.600  10.5%    +0.400 ± 0.130     0.50",
        "mrle*                 0.300 0.300 0.300  0.300  10.5%    +0.100 ± 0.018     0.50",
        "lead                  0.200 0.200 0.200  0.200  10.5%                       0.50",
        "ulm                   0.150 0.150 0.150  0.150  10.5%    -0.050 ± 0.092     0.50",
        "",
        "The best is mrle, 25% of the way from lead to the oracle.",
        "* is the default. ± is a paired 95% interval. ms is CPU time in the method.",
        "the-signature",
    ]


def test_the_longest_labels_and_notes_fit_80_columns():
    labels = [f"{name}:{v}" for name, method in METHODS.items() if method.takes_vectors for v in VECTORS]
    found = evaluation(
        {label: [0.3, 0.4, 0.5, 0.41] for label in labels}, "submodular:imported", seconds=3000
    )

    lines = table(replace(found, folds=FoldDetails(labels[:10], 12345, 12345), trained_on=10**6))

    assert max(map(len, lines)) == 80


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({}, []),
        ({"mrle": [0.0, 0.5, 0.3, 0.2]}, ["No method is clearly better than lead."]),
        ({"mrle": [0.0] * 4}, ["No method is clearly better than lead."]),
        (
            {"mrle": [0.3, 0.4, 0.5, 0.4], "mre": [0.4, 0.3, 0.4, 0.4]},
            ["The best is mrle, 50% of the way from lead to the oracle.", "Not clearly behind it: mre."],
        ),
        (
            {"mrle": [0.3, 0.4, 0.5, 0.4], "mre": [0.9, 0.0, 0.8, 0.1]},
            ["The best is mre, but not clearly better than lead; mrle is."],
        ),
    ],
)
def test_the_verdict_claims_only_what_the_intervals_show(scores, expected):
    assert list(wording.verdict(evaluation(scores))) == expected


def test_one_story_has_no_interval_and_a_perfect_lead_no_gap():
    found = evaluation({"lead": [1.0], "oracle": [1.0], "mrle": [0.5]})

    figures = json.loads(as_json(found, InputProblems()))["methods"]["mrle"]

    assert figures["rouge_2"] == {"f": 0.5, "p": 0.5, "r": 0.5, "over_lead": -0.5, "margin": None}
    assert figures["gap_closed"] is None
    assert "-0.500 ± ?" in "\n".join(table(found))
    places = [a[name] for _, a in Page(found).tags for name in ("x", "x1", "x2", "cx", "width") if name in a]
    assert places and all(0 <= float(place.removesuffix("%")) <= 100 for place in places)


class Page(HTMLParser):
    def __init__(self, found):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(as_page(found, InputProblems()))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if data.strip():
            self.texts.append((data.strip(), self.tags[-1][1].get("class", "").split()))


def test_the_page_marks_each_methods_sentences_and_keeps_text_as_text():
    sentences = ["<script>good evening</script>", "rain & wind shut the <b>port", "buses ran late"]
    stories = replace(Stories.of([sentences], [["<i>wind shut the port"]]), keys=["2024-05-01/<img src=x>"])

    page = Page(evaluate([stories], Model.builtin(), ["lead"], Limit(max_sentences=1)))

    classes = dict(page.texts)
    buttons = {label: a["id"] for label, (_, a) in zip(["oracle", "lead"], inputs(page), strict=True)}
    assert [classes[text][1:] for text in sentences] == [[buttons["lead"]], [buttons["oracle"]], []]
    assert {"<i>wind shut the port", "2024-05-01/<img src=x>"} < classes.keys()
    assert not {"script", "img", "i"} & {tag for tag, _ in page.tags}
    assert [a["href"] for _, a in page.tags if "href" in a or "src" in a] == ["data:,"]


def inputs(page):
    return [(tag, attributes) for tag, attributes in page.tags if tag == "input"]


def test_the_page_opens_on_the_default():
    page = Page(evaluation({"mre": [0.5] * 4, "mrle": [0.4] * 4}))

    assert ["checked" in attributes for _, attributes in inputs(page)] == [False, False, True, False]


def test_axes_and_records():
    assert Axis.linear([-0.043, 0.02]).ticks == [-0.06, -0.04, -0.02, 0, 0.02]
    assert Axis.linear([0.267]).place(0.15) == 50
    assert [Axis.logarithmic([0, 7], 0.001).place(ms) for ms in (0, 0.1, 10)] == [0, 50, 100]
    found = evaluation({"mrle": [0.5, 0.5, 0.3, 0.0]})
    assert Record.of(found.results["mrle"], found.lead) == (0.5, 0.25, 0.25)


@settings(derandomize=True)
@given(st.lists(st.floats(-13, 13)))
def test_an_axis_covers_its_values_with_few_ticks(values):
    ticks = Axis.linear(values).ticks

    assert 0 in ticks and 2 <= len(ticks) <= 7
    assert all(ticks[0] - 1e-9 <= value <= ticks[-1] + 1e-9 for value in values)
