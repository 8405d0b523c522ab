import numpy as np
import pytest
from nltk.metrics.segmentation import pk, windowdiff

from sdsum_core import Segment, Sentence
from sdsum_core.evaluation.texttiling import texttiling
from sdsum_core.inputs import Stories
from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.scores import BoundaryScores, window_errors
from sdsum_core.stories.units import Units
from sdsum_core.stories.weights import Weights


@pytest.mark.parametrize("seed", range(20))
def test_pk_and_window_diff_are_nltks(seed):
    rng = np.random.default_rng(seed)
    true, found = rng.random((2, rng.integers(3, 200))) < rng.uniform(0, 0.3, (2, 1))
    windows, pk_errors, window_diff_errors = window_errors(true, found)
    strings = ["".join(map(str, marks.astype(int))) for marks in (true, found)]
    size = max(1, round(len(true) / (true.sum() + 1) / 2))
    assert pk_errors / windows == pytest.approx(pk(*strings, size))
    assert window_diff_errors / windows == pytest.approx(windowdiff(*strings, size))


def test_boundaries_match_once_within_five_seconds_and_other_kinds_count_as_one():
    recording = Stories.of([[Sentence("word", 4.0 * at, 4.0 * at + 4) for at in range(12)]])
    opens = np.isin(np.arange(12), [0, 3, 6, 7, 10])
    programme = Programme(recording, opens, np.array([0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 0, 0]))
    found = [Segment(0, 1), Segment(2, 3), Segment(4, 7), Segment(8, 9, "advert"), Segment(10, 11)]
    scores = BoundaryScores.of(programme, found)
    # True at 12, 24 and 40 s; found at 8, 16, 32 and 40 s.
    assert (scores.hits, scores.true, scores.found, scores.f1) == (2, 3, 4, pytest.approx(4 / 7))
    assert (scores.other_marked / scores.other, scores.news_mismarked) == (0.5, 0)


@pytest.mark.parametrize(("lacks_kinds", "precision"), [(True, 1), (False, 1 / 3)])
def test_a_greeting_set_apart_is_no_error_where_kinds_were_never_marked(lacks_kinds, precision):
    opens = np.isin(np.arange(6), [0, 3])
    programme = Programme(Stories.of([["word " * 30] * 6]), opens, np.zeros(6, int), lacks_kinds=lacks_kinds)
    found = [Segment(0, 0, "link"), Segment(1, 2), Segment(3, 4), Segment(5, 5, "link")]
    assert BoundaryScores.of(programme, found).precision == precision


def test_texttiling_cuts_where_the_vocabulary_changes():
    topics = [
        "harbour ferry quay tide crane",
        "violin opera tenor aria choir",
        "wheat barley plough tractor silo",
    ]
    texts = [f"{words} {words}" for words in topics for _ in range(20)]
    assert [s.first for s in texttiling(Units.of(texts), Weights.builtin().topics)] == [0, 20, 40]
    assert texttiling(Units.of(["the"]), Weights.builtin().topics) == [Segment(0, 0)]
