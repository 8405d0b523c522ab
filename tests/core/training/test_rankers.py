import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax

from sdsum_core import Model, Reference, Sentence
from sdsum_core.batch import Batch
from sdsum_core.features.lexicon import Lexicon
from sdsum_core.features.sentences import speech_features
from sdsum_core.features.tables import Scaling
from sdsum_core.inputs import Stories
from sdsum_core.ranking import mre, mrle
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.labels import BINARY, LABELLINGS, LabelledBatch, grades
from sdsum_core.ranking.log_linear import risk_gradient
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.text.terms import Terms
from sdsum_core.text.tokens import keys_of
from sdsum_core.vectors.tfidf import Vocabulary
from tests.helpers import newsroom

TEN = [" ".join(f"s{row}w{n}" for n in range(5)) for row in range(10)]


def labelled(stories):
    return LabelledBatch.of(Batch.of(stories, Segmenter()), Segmenter())


def order(*references):
    rank_share = labelled(Stories.of([TEN], [references])).rank_share
    return [row for row in np.argsort(rank_share, kind="stable").tolist() if rank_share[row] < 1]


def test_without_indexes_sentences_are_ordered_by_rouge_gain():
    assert order(f"{TEN[2][:14]} {TEN[7]} {TEN[4][:19]}") == [7, 4, 2]


def test_ranked_indexes_are_followed():
    assert order(Reference(f"{TEN[1]}\n{TEN[5]}\n{TEN[8]}", [8, 1, 5], ranked=True)) == [8, 1, 5]


def test_indexes_that_no_longer_match_the_text_are_ignored():
    assert order(Reference(f"{TEN[1]}\n{TEN[5]}", [2, 6, 99], ranked=True)) == [1, 5]


def test_the_sentence_that_most_references_name_comes_first():
    assert order(*(Reference(f"{TEN[other]}\n{TEN[6]}", [other, 6]) for other in (1, 2)))[0] == 6


@pytest.mark.parametrize(
    ("labelling", "expected"),
    [
        (BINARY, "2000000000"),
        (LABELLINGS[1], "2100000000"),
        (LABELLINGS[2], "2110000000"),
        (LABELLINGS[3], "2211000000"),
    ],
)
def test_the_papers_labellings(labelling, expected):
    rank_share = labelled(Stories.of([TEN], [[Reference("\n".join(TEN), range(10), ranked=True)]])).rank_share
    assert "".join(map(str, grades(rank_share, labelling))) == expected


def test_mrle_descends_equation_7_with_the_difference_in_grade_as_pair_weight():
    random_ = np.random.default_rng(0)
    features, weights, graded = (
        random_.normal(size=(6, 3)),
        random_.normal(size=3),
        np.array([0, 2, 1, 2, 0, 1]),
    )

    def equation_7(w):
        posterior = softmax(features @ w)
        return sum(
            posterior[k] * (graded[j] - graded[k]) for j in np.flatnonzero(graded == 2) for k in range(6)
        )

    losses = mrle.ranking_losses(graded, np.array([0, 6]))
    assert losses.tolist() == [4, 0, 2, 0, 4, 2]
    assert risk_gradient(features, losses, weights) == pytest.approx(
        approx_fprime(weights, equation_7), abs=1e-5
    )


def test_mre_and_the_three_labellings_learn_different_weights():
    """Each of four features marks one of a story's four most important sentences."""
    rng, stories, references = random.Random(0), [], []
    for _ in range(300):
        texts, ranking = [newsroom.sentence(rng, 8) for _ in range(10)], rng.sample(range(10), 10)
        marks = [{f"rank {r}": float(ranking[r] == row) for r in range(4)} for row in range(10)]
        stories.append([Sentence(text, features=mark) for text, mark in zip(texts, marks, strict=True)])
        references.append([Reference("\n".join(texts[row] for row in ranking), ranking, ranked=True)])
    examples = Examples.of(
        [labelled(Stories.of(stories, references))], Model.builtin().part("tfidf", Vocabulary)
    )
    columns = [examples.tables.scaling.names.index(f"features.rank {r}") for r in range(4)]
    rankers = [
        mre.learn(examples, None),
        *(mrle.learn(replace(examples, labelling=n), None) for n in (1, 2, 3)),
    ]
    graded = [[2, 0, 0, 0], [2, 1, 0, 0], [2, 1, 1, 0], [2, 2, 1, 1]]
    for ranker, expected in zip(rankers, graded, strict=True):
        shares = ranker.weights[columns] / ranker.weights[columns].max()
        assert np.digitize(shares, [0.08, 0.7]).tolist() == expected


def test_a_missing_feature_is_not_a_zero():
    story = [
        Sentence(TEN[row], features=given)
        for row, given in enumerate([{"f0": 200}, {"f0": 0}, {"f0": 100}, {}])
    ]
    columns = speech_features(Batch.of(Stories.of([story]), Segmenter()))
    scaling = Scaling([], np.zeros(0), np.zeros(0)).extended([columns])
    assert scaling.names == ["features.f0", "missing features.f0"]
    assert scaling.apply(columns)[:, 0] == pytest.approx([1.5**0.5, -(1.5**0.5), 0, 0])
    assert (scaling.apply(columns)[:, 1] > 0).tolist() == [False, False, False, True]


def test_timing_and_speaker_features():
    story = [Sentence(TEN[0], 0, 2, "A", 0.5), Sentence(TEN[1], 3, 4, "A", 1.0), Sentence(TEN[2], 4, 9, "B")]
    columns = speech_features(Batch.of(Stories.of([story]), Segmenter()))
    expected = {
        "speech rate": np.log([2.5, 5, 1]),
        "pause before": [np.nan, np.log(2), 0],
        "pause after": [np.log(2), 0, np.nan],
        "confidence in story": [-0.25, 0.25, np.nan],
        "speaker's share": [2 / 3, 2 / 3, 1 / 3],
        "opens a turn": [1, 0, 1],
    }
    for name, values in expected.items():
        assert columns[name] == pytest.approx(values, nan_ok=True), name


def test_a_story_is_read_as_if_the_lexicon_had_never_seen_it():
    rng, keys = np.random.default_rng(0), keys_of([f"w{n}" for n in range(40)])
    stories = [
        (Terms.of(rng.choice(keys, 16, replace=False), np.array([0, 16])), rng.random(16) < 0.4)
        for _ in range(8)
    ]
    own, taken = stories[0]
    apart = Lexicon.of(stories, 100).look_up_without(own, np.array([True]), taken)
    assert apart == pytest.approx(Lexicon.of(stories[1:], 100).look_up(own.keys), abs=1e-6)
    assert apart != pytest.approx(Lexicon.of(stories, 100).look_up(own.keys), abs=0.01)
