"""Fitting what the search takes beside the network's chances: the references' size, and its weights."""

from bisect import bisect_left
from dataclasses import replace
from functools import cache

import numpy as np

from sdsum_core.arrays import Bools, Floats, sums
from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.ranking.examples import Examples
from sdsum_core.ranking.min_risk.ranker import USUAL_SIZE, Ranker
from sdsum_core.ranking.min_risk.search import Weights, best_sets
from sdsum_core.selection.budget import budget_for, in_order
from sdsum_core.settings import Limit
from sdsum_core.summaries import ROUGE_2

_MOST_PARTS = 40
_LENGTH_PENALTIES = (0.0, *np.geomspace(0.003, 0.32, 126).round(4).tolist())
_LEAD_BONUSES = (0.0, 0.03, 0.1)
_STRETCHES = (0.0, 0.5)
# F1 must not be bought with length. These are multiples of lead's length, on average in each language:
_LONGEST, _LONGEST_OF_A_SIZE = 1.06, 1.14  # over all stories, and over short, medium or long ones
_SIZES = (20, 100)  # the targets, in words, that part those three
_SLACK = 0.003  # and this share of all targets more, so that a few odd stories do not shorten the rest


def log_size(sizes: Floats) -> Floats:
    return np.log((sizes + 1) / USUAL_SIZE)


def tuned(ranker: Ranker, examples: Examples, scores: list[Floats]) -> Ranker:
    """Return the ranker with the size weights and search weights that suit some of the training stories."""
    numbers = np.unique(np.linspace(0, len(scores) - 1, _MOST_PARTS).astype(int))
    parts = [examples.parts[number] for number in numbers]
    budgets = [budget_for(part.batch, Limit()) for part in parts]
    ranker, cases = replace(ranker, size_weights=np.array([1.0, 0.0])), []
    for number, budget in zip(numbers, budgets, strict=True):
        inputs, needs, shortlisted = ranker.prepare(examples.part_features[number], scores[number], budget)
        cases.append((ranker.predict(inputs), needs, shortlisted))

    guesses = [np.log(prediction.reference_sizes / USUAL_SIZE) for prediction, _, _ in cases]
    line = _line(np.concatenate(guesses), np.concatenate([log_size(part.reference_sizes) for part in parts]))
    for (prediction, _, _), own in zip(cases, guesses, strict=True):
        prediction.reference_sizes[:] = USUAL_SIZE * np.exp(np.polyval(line, own))

    is_latin = np.concatenate([_is_latin(examples.part_features[number]) for number in numbers])
    sizes = np.digitize(np.concatenate([budget.targets for budget in budgets]), _SIZES)

    @cache
    def summaries(weights: Weights) -> list[Bools]:
        return [best_sets(*case, weights).chosen for case in cases]

    def lengths(chosen: list[Bools]) -> Floats:
        """Return the sums of the summaries' shares of their targets, by language and by size."""
        shares = [
            sums(c * b.costs, b.starts) / (b.targets + 1e-9) for c, b in zip(chosen, budgets, strict=True)
        ]
        return np.bincount(3 * is_latin + sizes, np.concatenate(shares), 6).reshape(2, 3).astype(float)

    def is_short_enough(weights: Weights) -> bool:
        own, slack = lengths(summaries(weights)), _SLACK * len(sizes)
        in_all = own.sum(1) <= _LONGEST * leads.sum(1) + slack
        return bool(in_all.all() and (own <= _LONGEST_OF_A_SIZE * leads + slack).all())

    def rouge_2(weights: Weights) -> float:
        scores = [part.scorer.score(c) for part, c in zip(parts, summaries(weights), strict=True)]
        return float(np.concatenate(scores)[:, ROUGE_2].sum())

    leads, candidates = lengths([in_order(budget) for budget in budgets]), []
    for stretch in _STRETCHES:
        tried = [Weights(penalty, 0.0, stretch) for penalty in _LENGTH_PENALTIES]
        least = tried[bisect_left(tried[:-1], True, key=is_short_enough)]
        candidates += [least._replace(lead_bonus=bonus) for bonus in _LEAD_BONUSES]
    return replace(ranker, size_weights=line, **max(candidates, key=rouge_2)._asdict())


def _is_latin(features: BatchFeatures) -> Bools:
    """Return which stories are mostly in Latin letters."""
    return sums(features.columns["latin"] - 0.5, features.batch.starts) > 0


def _line(guesses: Floats, truths: Floats) -> Floats:
    """Return the slope and intercept that correct the guesses. A ridge holds the slope near 1."""
    table = np.vander(guesses, 2)
    return np.array([1, 0]) + np.linalg.solve(
        table.T @ table + np.diag([30, 1]), table.T @ (truths - guesses)
    )
