"""Each ranker against its definition, written out plainly, or against a library."""

import itertools
from types import SimpleNamespace

import numpy as np
import pycrfsuite
import pytest
from scipy.optimize import minimize

from sdsum_core.arrays import offsets
from sdsum_core.ranking import adarank, crf, ranksvm, svm
from sdsum_core.ranking.linear import Linear

SIZES = [9, 0, 1, 14, 6] * 12


@pytest.fixture
def examples():
    """Summary sentences follow two of the three features, and come in runs."""
    random = np.random.default_rng(0)
    features = random.normal(size=(sum(SIZES), 3)).astype(np.float32)
    wanted = features @ [1, -1, 0] + 1.5 * random.normal(size=len(features) // 3).repeat(3) > 1.5
    return SimpleNamespace(features=features, wanted=wanted, rank_share=1.0 - wanted, starts=offsets(SIZES))


def every_pair(wanted, starts):
    stories = (range(*bounds) for bounds in itertools.pairwise(starts))
    return [(i, j) for rows in stories for i in rows for j in rows if wanted[i] and not wanted[j]]


def chains_of(examples):
    stories = itertools.starmap(slice, itertools.pairwise(np.unique(examples.starts)))
    return [(examples.features[rows], examples.wanted[rows]) for rows in stories]


def test_svm_minimises_the_balanced_squared_hinge_loss(examples):
    def objective(weights):
        scores = examples.features @ weights[:3] + weights[3]
        inside, outside = 1 - scores[examples.wanted], 1 + scores[~examples.wanted]
        loss = sum((np.maximum(side, 0) ** 2).mean() for side in (inside, outside)) / 2
        return weights[:3] @ weights[:3] / 2 + svm.cost_for(len(scores)) * loss

    assert svm.learn(examples, None).weights == pytest.approx(
        minimize(objective, np.zeros(4)).x[:3], abs=2e-3
    )


def test_ranksvm_minimises_the_loss_of_pairs_within_stories(examples):
    better, worse = np.transpose(every_pair(examples.wanted, examples.starts))

    def objective(weights):
        scores = examples.features @ weights
        loss = (np.maximum(1 - scores[better] + scores[worse], 0) ** 2).mean()
        return weights @ weights / 2 + svm.cost_for(len(scores)) * loss

    assert ranksvm.learn(examples, None).weights == pytest.approx(
        minimize(objective, np.zeros(3)).x, abs=2e-3
    )


def test_ranksvm_samples_the_pairs_of_long_meetings():
    wanted = np.arange(100_000) % 10 == 0
    better, worse = ranksvm.pairs(wanted, offsets([50_000, 50_000]))
    assert len(set(zip(better, worse, strict=True))) == 50_000
    assert (wanted[better] & ~wanted[worse] & (better // 50_000 == worse // 50_000)).all()
    assert (better < 50_000).mean() == pytest.approx(0.5, abs=0.01)


def test_crf_marginals_are_crfsuites_own(examples, tmp_path):
    def items(features):
        return [{"a": a, "b": b, "c": c, "bias": 10} for a, b, c in features.tolist()]

    chains = chains_of(examples)
    trainer, tagger = (
        pycrfsuite.Trainer("lbfgs", {"c2": 1, "feature.minfreq": -1e9}, False),
        pycrfsuite.Tagger(),
    )
    for features, labels in chains:
        trainer.append(items(features), ["in" if label else "out" for label in labels])
    trainer.train(str(tmp_path / "crf"))
    tagger.open(str(tmp_path / "crf"))
    expected = []
    for features, labels in chains:
        tagger.set(items(features))
        expected += [tagger.marginal("in", place) for place in range(len(labels))]

    ranker = crf.fit(chains, ridge=1)
    assert ranker.marginals(examples.features, examples.starts) == pytest.approx(expected, abs=1e-3)
    assert np.trace(ranker.transitions) > np.trace(ranker.transitions[::-1]) + 1
    assert ranker.states.weights[0] > 0.5 > -0.5 > ranker.states.weights[1]


def test_crf_marginals_are_sums_over_all_labellings():
    states, transitions = np.array([0.5, -2, 1, 3, -0.25]), np.array([[0.3, -1.1], [0.7, 0.2]])
    paths = np.array(list(itertools.product((0, 1), repeat=5)))
    odds = np.exp(paths @ (states - 1) + transitions[paths[:, :-1], paths[:, 1:]].sum(1))
    ranker = crf.Ranker(Linear(np.ones(1)), -1.0, transitions)
    found = ranker.marginals(states.astype(np.float32)[:, None], offsets([5]))
    assert found == pytest.approx(odds @ paths / odds.sum(), abs=1e-12)


def test_crf_marginals_survive_a_long_story_of_extreme_scores():
    signs = np.resize(np.float32([1, -1]), 50_000)
    ranker = crf.Ranker(Linear(np.array([900.0])), 0.0, np.eye(2))
    assert (ranker.marginals(signs[:, None], offsets([len(signs)])) == (signs > 0)).all()


# For each story, two features of its three sentences, and what a summary of each sentence alone would score.
FEATURES = np.array([[[2, 0], [0, 1], [-9, -9]], [[2, 0], [0, 1], [-9, -9]], [[0.1, 0], [0, 1], [-9, -9]]])
WORTH = np.array([[0.8, 0, 0], [0.8, 0, 0], [0, 0.9, 0]])


def top_sentence(weights):
    return WORTH[np.arange(3), (FEATURES @ weights).argmax(1)]


def test_adarank_on_a_worked_example():
    # The first feature serves two stories, for a mean of 1.6 / 3. The third then weighs more, and the second
    # feature serves it. Nothing can be added to that.
    first = 1.6 / 3
    second = 0.9 / (2 * np.exp(-0.8) + 1)
    expected = [np.log((1 + merit) / (1 - merit)) / 2 for merit in (first, second)]
    assert adarank.boost(top_sentence, np.zeros(2)) == pytest.approx(expected)


def test_adarank_adds_to_its_start():
    second = 0.9 / (2 * np.exp(-0.8) + 1)
    assert adarank.boost(top_sentence, np.array([3.0, 0])) == pytest.approx([3, np.arctanh(second)])


@pytest.mark.parametrize("method", [svm, ranksvm, crf, adarank])
@pytest.mark.parametrize("sizes", [[2, 2], [0, 0]])
def test_no_features_give_no_weights(method, sizes):
    rows = sum(sizes)
    examples = SimpleNamespace(
        features=np.zeros((rows, 0), np.float32), rank_share=np.arange(rows) % 2, starts=offsets(sizes)
    )
    ranker = method.learn(examples, None)
    assert getattr(ranker, "states", ranker).weights.shape == (0,)
