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


class Forecast(NamedTuple):
    """What a story's reference is expected to hold."""

    bags: Bags  # each sentence's bigrams
    sizes: Ints  # how many those are
    chances: Floats  # that the reference holds a bigram
    repeats: Floats  # that it holds it once more, having held it any number of times
    reference_sizes: Floats
    credit: Floats  # the share of a sentence's hits that count: less where it would not read well


def best_sets(forecast: Forecast, budget: Budget, length_penalty: float, lead_bonus: float) -> Selection:
    gains = _gains(forecast)
    story_sizes = np.repeat(forecast.reference_sizes, np.diff(budget.starts))
    promise = np.where(budget.allowed, gains / (forecast.sizes + 0.3 * story_sizes + 1), -1)
    terms = (length_penalty, 1 + lead_bonus)
    chosen = _search(forecast, budget, gains, ranked(promise, budget.starts), in_order(budget), terms)
    return Selection(chosen, 2 * gains / (forecast.sizes + story_sizes + 1e-9))


@compiled
def _gain(forecast: Forecast, chances: Floats, sentence: int) -> float:
    bags, hits = forecast.bags, 0.0
    for entry in range(bags.starts[sentence], bags.starts[sentence + 1]):
        chance = chances[bags.terms[entry]]
        hits += chance
        for _ in range(bags.counts[entry] - 1):
            chance *= forecast.repeats[bags.terms[entry]]
            hits += chance
    return hits * forecast.credit[sentence]


@compiled
def _gains(forecast: Forecast) -> Floats:
    gains = np.empty(len(forecast.sizes), np.float64)
    for sentence in range(len(gains)):
        gains[sentence] = _gain(forecast, forecast.chances, sentence)
    return gains


@compiled
def _search(
    forecast: Forecast, budget: Budget, gains: Floats, order: Ints, lead: Bools, terms: tuple[float, float]
) -> Bools:
    penalty, lead_factor = terms
    bags, costs, sizes = forecast.bags, budget.costs, forecast.sizes
    chosen, taken = np.zeros(len(gains), np.bool_), np.zeros(len(gains), np.bool_)
    left, bounds = forecast.chances.copy(), gains.copy()  # given what is taken; gains only ever fall
    for story in range(len(budget.targets)):
        first, end, target = budget.starts[story], budget.starts[story + 1], budget.targets[story]
        mean_cost, best, price = (
            0.0,
            -np.inf,
            0.0 if budget.is_maximum[story] else penalty / max(target, 1e-9),
        )
        for i in range(first, end):
            mean_cost += costs[i] / (end - first)
        for opening in range(-1, min(end - first, 1 if target > _LONG * mean_cost else _OPENINGS)):
            hits, size, used = 0.0, forecast.reference_sizes[story] + 1e-9, NOTHING
            while True:
                pick, pick_value = -1, -np.inf
                far = target - used.cost > _NEAR * mean_cost
                for i in range(first, end):
                    if taken[i] or not fits(budget, story, used, i):
                        continue
                    if (
                        opening < 0 or used.sentences == 0
                    ):  # the lead, which is tried as it stands, or an opening
                        if lead[i] if opening < 0 else i == order[first + opening]:
                            pick, bounds[i] = i, _gain(forecast, left, i)
                            break
                        continue
                    for exact in (False, True):
                        if exact:
                            bounds[i] = _gain(forecast, left, i)
                        value = 2 * (hits + bounds[i]) / (size + sizes[i]) - price * (used.cost + costs[i])
                        value = bounds[i] / (costs[i] + 0.1 * mean_cost + 1e-9) if far else value
                        if value <= pick_value:
                            break
                        if exact:
                            pick, pick_value = i, value
                worse = pick_value < 2 * hits / size - price * used.cost
                if pick < 0 or (opening >= 0 and not far and worse and used.cost >= budget.enough[story]):
                    break
                hits, size, used = hits + bounds[pick], size + sizes[pick], plus(budget, used, pick)
                taken[pick] = True
                for entry in range(bags.starts[pick], bags.starts[pick + 1]):
                    for _ in range(bags.counts[entry]):
                        left[bags.terms[entry]] *= forecast.repeats[bags.terms[entry]]
            value = 2 * hits / size * (lead_factor if opening < 0 else 1) - price * used.cost
            better = used.sentences > 0 and value > best
            best = value if better else best
            for i in range(first, end):
                if taken[i]:
                    for entry in range(bags.starts[i], bags.starts[i + 1]):
                        left[bags.terms[entry]] = forecast.chances[bags.terms[entry]]
                chosen[i], taken[i], bounds[i] = taken[i] if better else chosen[i], False, gains[i]
    return chosen
