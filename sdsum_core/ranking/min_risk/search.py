"""The search for the set of sentences with the best expected ROUGE-2."""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.compiled import compiled
from sdsum_core.selection.budget import NOTHING, Budget, Selection, fits, in_order, plus, ranked
from sdsum_core.text.terms import Bags

_OPENINGS = 6  # the search starts from this many of the most promising sentences
_LONG = 8  # a summary of more mean sentences than this gets one start, since its first hardly matters
_NEAR = 3  # within this many mean sentences of the target, the whole summary's F1 decides


class Prediction(NamedTuple):
    """What each story's reference is expected to hold."""

    bags: Bags  # each sentence's bigrams
    sizes: Ints  # how many those are
    chances: Floats  # that the reference holds a bigram
    repeats: Floats  # that it holds it once more, having held it any number of times
    reference_sizes: Floats
    credit: Floats  # the share of a sentence's hits that count: less where it would not read well


def best_sets(prediction: Prediction, budget: Budget, length_penalty: float, lead_bonus: float) -> Selection:
    """Return each story's best set among the lead and the greedy sets from several first picks."""
    hits = _hits_alone(prediction)
    reference_sizes = np.repeat(prediction.reference_sizes, np.diff(budget.starts))
    promise = np.where(budget.allowed, hits / (prediction.sizes + 0.3 * reference_sizes + 1), -1)
    prices = np.where(budget.is_maximum, 0, length_penalty) / np.maximum(budget.targets, 1e-9)
    openings = ranked(promise, budget.starts)
    chosen = _search(prediction, budget, hits, openings, in_order(budget), prices, 1 + lead_bonus)
    return Selection(chosen, 2 * hits / (prediction.sizes + reference_sizes + 1e-9))


@compiled
def _hits(prediction: Prediction, chances: Floats, sentence: int) -> float:
    """Return how many of the sentence's bigrams are expected to match the reference."""
    bags, hits = prediction.bags, 0.0
    for entry in range(bags.starts[sentence], bags.starts[sentence + 1]):
        chance = chances[bags.terms[entry]]
        hits += chance
        for _ in range(bags.counts[entry] - 1):
            chance *= prediction.repeats[bags.terms[entry]]
            hits += chance
    return hits * prediction.credit[sentence]


@compiled
def _hits_alone(prediction: Prediction) -> Floats:
    hits = np.empty(len(prediction.sizes), np.float64)
    for sentence in range(len(hits)):
        hits[sentence] = _hits(prediction, prediction.chances, sentence)
    return hits


@compiled
def _search(
    prediction: Prediction,
    budget: Budget,
    hits_alone: Floats,
    openings: Ints,
    lead: Bools,
    prices: Floats,
    lead_factor: float,
) -> Bools:
    bags, costs, sizes = prediction.bags, budget.costs, prediction.sizes
    chosen, taken = np.zeros(len(sizes), np.bool_), np.zeros(len(sizes), np.bool_)
    chances = prediction.chances.copy()  # of one more match, given the sentences taken
    bounds = hits_alone.copy()  # hits only fall as sentences are taken, so an old figure is an upper bound
    for story in range(len(budget.targets)):
        first, end, target = budget.starts[story], budget.starts[story + 1], budget.targets[story]
        mean_cost, best, price = 0.0, -np.inf, prices[story]
        for i in range(first, end):
            mean_cost += costs[i] / (end - first)
        for opening in range(-1, min(end - first, 1 if target > _LONG * mean_cost else _OPENINGS)):
            is_lead = opening < 0
            hits, size, used = 0.0, prediction.reference_sizes[story] + 1e-9, NOTHING
            while True:
                pick, pick_value = -1, -np.inf
                far = target - used.cost > _NEAR * mean_cost
                for i in range(first, end):
                    if taken[i] or not fits(budget, story, used, i):
                        continue
                    if is_lead or used.sentences == 0:
                        if lead[i] if is_lead else i == openings[first + opening]:
                            pick, bounds[i] = i, _hits(prediction, chances, i)
                            break
                        continue
                    for exact in (False, True):  # the bound first, which rules most sentences out
                        if exact:
                            bounds[i] = _hits(prediction, chances, i)
                        value = 2 * (hits + bounds[i]) / (size + sizes[i]) - price * (used.cost + costs[i])
                        value = bounds[i] / (costs[i] + 0.1 * mean_cost + 1e-9) if far else value
                        if value <= pick_value:
                            break
                        if exact:
                            pick, pick_value = i, value
                worse = pick_value < 2 * hits / size - price * used.cost
                if pick < 0 or (not is_lead and not far and worse and used.cost >= budget.enough[story]):
                    break
                hits, size = hits + bounds[pick], size + sizes[pick]
                used, taken[pick] = plus(budget, used, pick), True
                for entry in range(bags.starts[pick], bags.starts[pick + 1]):
                    for _ in range(bags.counts[entry]):
                        chances[bags.terms[entry]] *= prediction.repeats[bags.terms[entry]]
            value = 2 * hits / size * (lead_factor if is_lead else 1) - price * used.cost
            better = used.sentences > 0 and value > best
            best = value if better else best
            for i in range(first, end):
                if taken[i]:
                    for entry in range(bags.starts[i], bags.starts[i + 1]):
                        chances[bags.terms[entry]] = prediction.chances[bags.terms[entry]]
                chosen[i], taken[i], bounds[i] = taken[i] if better else chosen[i], False, hits_alone[i]
    return chosen
