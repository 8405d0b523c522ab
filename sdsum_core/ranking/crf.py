"""A linear-chain conditional random field over a story's sentences (Shen et al. 2007)."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets
from sdsum_core.compiled import compiled
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.labels import BINARY, grades
from sdsum_core.ranking.linear import Linear, start_weights
from sdsum_core.selection.budget import Budget, Selection, by_rank

_MOST_SENTENCES = 40_000
_MOST_ITERATIONS = 40
_RIDGE = 50.0
_CONSTANT = 10.0  # the input of the bias: large, so that the ridge hardly restrains it
_LABELS = ("0", "1")  # outside the summary, and in it


@dataclass(frozen=True)
class Ranker:
    states: Linear  # with the bias, how much better a sentence fits label 1 than label 0
    bias: float
    transitions: Floats  # by a sentence's label and the next one's

    def marginals(self, features: Floats, starts: Ints) -> Floats:
        """Return each sentence's probability of being in the summary."""
        return _forward_backward(self.states.scores(features) + self.bias, self.transitions, starts)

    def choose(self, features: BatchFeatures, budget: Budget) -> Selection:
        return by_rank(self.marginals(features.matrix, budget.starts), budget)


def learn(examples: Examples, start: Ranker | None) -> Ranker:
    """Return the trained ranker, or `start` if all sentences have the same label."""
    features, wanted = examples.features, grades(examples.rank_share, BINARY) > 0
    chains = [(features[rows], wanted[rows]) for rows in _some_stories(examples.starts)]
    if any(labels.any() for _, labels in chains) and not all(labels.all() for _, labels in chains):
        return fit(chains, _RIDGE)
    start = start or Ranker(Linear(np.zeros(0)), 0.0, np.zeros((2, 2)))
    return replace(start, states=Linear(start_weights(start.states, features.shape[1])))


def _some_stories(starts: Ints) -> list[slice]:
    order = np.random.default_rng(0).permutation(np.flatnonzero(np.diff(starts)))
    taken = order[offsets(np.diff(starts)[order])[:-1] < _MOST_SENTENCES]
    return [slice(starts[story], starts[story + 1]) for story in np.sort(taken)]


def fit(chains: list[tuple[Floats, Bools]], ridge: float) -> Ranker:
    """Return the weights that make these stories' labels likeliest, under an L2 penalty of `ridge`."""
    import pycrfsuite

    names = [str(column) for column in range(chains[0][0].shape[1] + 1)]
    # By default crfsuite drops a feature whose values add up to less than 0, as half of ours do.
    settings = {"c2": ridge, "max_iterations": _MOST_ITERATIONS, "feature.minfreq": -1e30}
    trainer, tagger = pycrfsuite.Trainer("lbfgs", settings, verbose=False), pycrfsuite.Tagger()
    for features, labels in chains:
        items = [dict(zip(names, [*row, _CONSTANT], strict=True)) for row in features.tolist()]
        trainer.append(items, [_LABELS[label] for label in labels.tolist()])
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "crf"))
        trainer.train(path)
        with tagger.open(path):
            learned = tagger.info()
    states = np.array(
        [[learned.state_features.get((name, label), 0.0) for name in names] for label in _LABELS]
    )
    transitions = np.array([[learned.transitions.get((a, b), 0.0) for b in _LABELS] for a in _LABELS])
    weights = states[1] - states[0]
    return Ranker(Linear(weights[:-1]), float(weights[-1]) * _CONSTANT, transitions)


@compiled
def _forward_backward(states: Floats, transitions: Floats, starts: Ints) -> Floats:
    """Return the marginals of label 1. With two labels a message is one log odds, and needs no scaling."""
    chances = np.empty(len(states))
    for story in range(len(starts) - 1):
        message = 0.0
        for i in range(starts[story], starts[story + 1]):
            chances[i] = odds = message + states[i]
            message = np.logaddexp(transitions[0, 1], transitions[1, 1] + odds)
            message -= np.logaddexp(transitions[0, 0], transitions[1, 0] + odds)
        message = 0.0
        for i in range(starts[story + 1] - 1, starts[story] - 1, -1):
            chances[i] = 1 / (1 + np.exp(-chances[i] - message))
            odds = message + states[i]
            message = np.logaddexp(transitions[1, 0], transitions[1, 1] + odds)
            message -= np.logaddexp(transitions[0, 0], transitions[0, 1] + odds)
    return chances
