import random

import numpy as np
import pytest

from sdsum_core import rouge
from sdsum_core.batch import Batch
from sdsum_core.inputs import Stories
from sdsum_core.scoring.references import Scorer
from sdsum_core.text.segmenting import Segmenter
from tests.helpers import newsroom


def scored(scorer, chosen):
    return np.hstack([scorer.score(chosen), scorer.summary_level(chosen)])


@pytest.mark.parametrize("unit", ["char", "word"])
def test_one_scorer_gives_each_selection_the_rouge_of_its_text(unit):
    rng = random.Random(0)
    stories = [newsroom.story(rng, rng.randrange(6)) for _ in range(40)]
    references = [["\n".join(newsroom.story(rng, rng.randrange(4))) for _ in range(n % 4)] for n in range(40)]
    batch = Batch.of(Stories.of(stories, references), Segmenter())
    scorer = Scorer.of(batch, unit, Segmenter())
    for share in (0.5, 0, 1, 0.2):
        chosen = np.array([rng.random() < share for _ in batch.stories.texts])
        for story, row in enumerate(scored(scorer, chosen)):
            summary = [batch.stories.texts[i] for i in np.flatnonzero(chosen & (batch.story == story))]
            expected = np.ravel(rouge(summary, references[story], unit)[:4]) if references[story] else np.nan
            np.testing.assert_array_equal(row, expected)


def test_a_batch_without_references_has_no_figures():
    batch = Batch.of(Stories.of([["港口关闭。"], []]), Segmenter())
    table = scored(Scorer.of(batch, "char", Segmenter()), np.ones(1, bool))
    np.testing.assert_array_equal(table, np.full((2, 12), np.nan))
