"""The search for the set of sentences with the best expected ROUGE-2 that stands alone."""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, owners, sums
from sdsum_core.compiled import compiled, int64
from sdsum_core.ranking.min_risk.standalone import FEW, Needs
from sdsum_core.selection.budget import NOTHING, Budget, Selection, Used, fits, in_order, plus, ranked
from sdsum_core.text.terms import Bags

_STARTS = 6  # the search starts from this many of the most promising sentences
_LONG = 8  # a summary of more mean sentences than this gets one start, since its first pick hardly matters
_SHORTFALL = 0.05  # of its story: the most by which a summary stops short of a large ratio
_SPOILT = 0.6  # a sentence that leaves less than this share of a summary's value makes no sense there
_NEAR = 3  # within this many mean sentences of the target, the whole summary's F1 decides


class Prediction(NamedTuple):
    """What each story's reference is expected to hold."""

    bags: Bags  # each sentence's bigrams
    sizes: Ints  # how many those are
    chances: Floats  # that the reference holds a bigram
    repeats: Floats  # that it holds it once more, having held it any number of times
    reference_sizes: Floats


class Weights(NamedTuple):
    length_penalty: float = 0.0  # taken from the F1 of a summary as long as its target
    lead_bonus: float = 0.0  # the best of many predictions is likely too hopeful, and the lead's is not
    stretch: float = 0.0  # the share by which a short summary may aim past a ratio, to fit a better set


class _Draft(NamedTuple):
    """A summary as it is being built."""

    hits: float
    sense: float  # the share of those that counts, given what its sentences lack
    size: float  # its bigrams and the reference's
    head: int  # the row of its earliest sentence
    used: Used
    value: float  # its expected F1, less what its opening and its length cost


class _Story(NamedTuple):
    number: int
    target: float
    mean_cost: float
    near: float  # the cost from which its longest sentence would take a summary further from a ratio
    price: float  # of a unit of cost, in F1


def best_sets(prediction: Prediction, needs: Needs, budget: Budget, weights: Weights) -> Selection:
    """Return each story's best set, among those built greedily from the lead and from several first picks."""
    bags, story = prediction.bags, owners(budget.starts)
    chances, again = prediction.chances.take(bags.terms), np.flatnonzero(bags.counts > 1)
    repeats = prediction.repeats[bags.terms[again]].astype(float)
    chances[again] *= (1 - repeats ** bags.counts[again]) / np.maximum(1 - repeats, 1e-9)
    hits = sums(chances, bags.starts)
    reference_sizes = prediction.reference_sizes[story]
    promise = hits * needs.credit * np.sqrt(needs.as_opener) / (prediction.sizes + 0.3 * reference_sizes + 1)
    order = ranked(np.where(budget.allowed, promise - ~needs.can_stand, -2), budget.starts)

    story_costs = sums(budget.costs, budget.starts)
    mean_costs = story_costs / np.maximum(np.diff(budget.starts), 1)
    longest = np.zeros(len(mean_costs))
    np.maximum.at(longest, story, budget.costs)
    prices = ~budget.is_maximum * weights.length_penalty / np.maximum(budget.targets, 1e-9)
    sentences = budget.targets / np.maximum(mean_costs, 1e-9)
    # Whole sentences fit a short target badly, so the search gets more room there.
    stretched = _stretched(budget, 1 + weights.stretch * np.clip(FEW + 1 - sentences, 0, 1))
    enough = np.maximum(budget.enough, ~budget.is_maximum * (budget.targets - _SHORTFALL * story_costs))
    chosen = _search(
        prediction,
        needs,
        stretched._replace(enough=enough),
        hits,
        order,
        in_order(budget),
        mean_costs,
        np.where(budget.is_maximum, np.inf, budget.targets - longest / 2),
        prices,
        1 + weights.lead_bonus,
    )
    # Where no sentence can stand alone within the limit, the most promising one is better than none.
    best = order[budget.starts[:-1][(sums(chosen, budget.starts) == 0) & (np.diff(budget.starts) > 0)]]
    chosen[best] = budget.allowed[best]
    return Selection(chosen, 2 * hits * needs.credit / (prediction.sizes + reference_sizes + 1e-9))


def _stretched(budget: Budget, factors: Floats) -> Budget:
    """Return the budget with each story's target multiplied, where that target is a ratio's."""
    factors, bounds = np.where(budget.is_maximum, 1, factors), budget.bounds.copy()
    bounds[:, 0] *= factors[: len(bounds)]
    return budget._replace(targets=budget.targets * factors, bounds=bounds)


@compiled
def _search(
    prediction: Prediction,
    needs: Needs,
    budget: Budget,
    hits_alone: Floats,
    order: Ints,
    lead: Bools,
    mean_costs: Floats,
    nears: Floats,
    prices: Floats,
    lead_factor: float,
) -> Bools:
    bags = prediction.bags
    chosen, taken = np.zeros(len(lead), np.bool_), np.zeros(len(lead), np.bool_)
    left = prediction.chances.copy()  # the chance of one more match, given the sentences taken
    bounds = hits_alone.copy()  # hits only fall as sentences are taken, so an old figure is an upper bound
    for number in range(len(budget.targets)):
        first, end, best = budget.starts[number], budget.starts[number + 1], -np.inf
        story = _Story(number, budget.targets[number], mean_costs[number], nears[number], prices[number])
        for start in range(-1, min(end - first, 1 if story.target > _LONG * story.mean_cost else _STARTS)):
            draft = _Draft(0.0, 1.0, prediction.reference_sizes[number] + 1e-9, end, NOTHING, 0.0)
            is_lead, next_row = start < 0, first
            while True:
                low, high = first, end  # the rows that the next pick may come from
                if is_lead:
                    while next_row < end and (taken[next_row] or not lead[next_row]):
                        next_row += 1
                    low, high = next_row, min(next_row + 1, end)
                elif draft.head == end:
                    low, high = order[first + start], order[first + start] + 1
                pick, longer = _best_pick(
                    prediction, needs, budget, story, draft, taken, left, bounds, low, high
                )
                if pick < 0 and is_lead and next_row < end:  # the lead cannot stand as it is
                    is_lead = False
                    if draft.head < end:
                        continue
                if pick < 0:
                    break
                if draft.head < end and not is_lead and _stops(budget, story, draft, longer):
                    break
                draft = longer
                for row in range(needs.first[pick], needs.last[pick] + 1):
                    for entry in range(
                        bags.starts[row], bags.starts[row] if taken[row] else bags.starts[row + 1]
                    ):
                        for _ in range(bags.counts[entry]):
                            left[bags.terms[entry]] *= prediction.repeats[bags.terms[entry]]
                    taken[row] = True
            value = draft.value + (lead_factor - 1) * is_lead * (draft.value + story.price * draft.used.cost)
            better = draft.head < end and value > best
            best = value if better else best
            for row in range(first, end):
                if taken[row]:
                    for entry in range(bags.starts[row], bags.starts[row + 1]):
                        left[bags.terms[entry]] = prediction.chances[bags.terms[entry]]
                chosen[row] = taken[row] if better else chosen[row]
                taken[row], bounds[row] = False, hits_alone[row]
    return chosen


@compiled
def _best_pick(
    prediction: Prediction,
    needs: Needs,
    budget: Budget,
    story: _Story,
    draft: _Draft,
    taken: Bools,
    left: Floats,
    bounds: Floats,
    low: int,
    high: int,
) -> tuple[int, _Draft]:
    """Return the best sentence to add, with those that it needs, and the draft then. -1 if none fits."""
    starts, terms, counts = prediction.bags
    repeats, sizes, costs, allowed = prediction.repeats, prediction.sizes, budget.costs, budget.allowed
    firsts, lasts, can_stand, _, credit, after_gap, as_opener, introductions, unintroduced = needs
    pick, best, best_merit, is_far = int64(-1), draft, -np.inf, _is_far(story, draft)
    for candidate in range(low, high):
        if taken[candidate] or not (allowed[candidate] and can_stand[candidate]):
            continue
        first, end = firsts[candidate], lasts[candidate] + 1
        if _is_too_long(story, draft, costs[candidate]):
            continue
        for exact in range(2):  # the bounds come first, and rule most sentences out
            hits, sense, size, cost = draft.hits, draft.sense, draft.size, draft.used.cost
            for row in range(first, end):
                if taken[row]:
                    continue
                if exact and draft.used.sentences:
                    total = 0.0
                    for entry in range(starts[row], starts[row + 1]):
                        chance = left[terms[entry]]
                        total += chance
                        for _ in range(counts[entry] - 1):
                            chance *= repeats[terms[entry]]
                            total += chance
                    bounds[row] = total
                hits, size, cost = hits + bounds[row] * credit[row], size + sizes[row], cost + costs[row]
                if row == first and not (row > draft.head and taken[row - 1]):
                    sense *= after_gap[row]
                if row + 1 < budget.starts[story.number + 1] and taken[row + 1]:  # it fills that one's gap
                    sense /= after_gap[row + 1]
                if introductions[row] < first and not taken[introductions[row]]:
                    sense *= unintroduced[row]
            head = min(draft.head, first)  # it pays as the opener, not for a gap
            merit = 2 * hits * sense / size * as_opener[head] / after_gap[head] - story.price * cost
            value = merit
            if is_far:  # hits for their cost, since F1 would favour the longest sentences
                gain = hits * sense - draft.hits * draft.sense
                merit = gain / (cost - draft.used.cost + 0.1 * story.mean_cost + 1e-9)
            if merit <= best_merit:
                break
        if merit > best_merit:
            used, has_room = draft.used, True
            for row in range(first, end):
                if not taken[row]:
                    has_room, used = has_room & fits(budget, story.number, used, row), plus(budget, used, row)
            if has_room:
                pick, best_merit = candidate, merit
                best = _Draft(hits, sense, size, head, used, value)
    return pick, best


@compiled
def _stops(budget: Budget, story: _Story, draft: _Draft, longer: _Draft) -> bool:
    """Return whether a summary should stay as it is, rather than take its best next sentence."""
    if draft.used.cost >= budget.enough[story.number]:
        return (longer.value < draft.value) & (not _is_far(story, draft))
    # A ranking would stop here too, at a long sentence. The short ones that still fit may be scraps.
    return (draft.used.cost >= story.near) & (longer.value < _SPOILT * draft.value)


@compiled
def _is_too_long(story: _Story, draft: _Draft, cost: float) -> bool:
    """A quick test of what no length rule allows; `fits` has the last word on the rest."""
    return (draft.used.sentences > 0) & (draft.used.cost + cost / 2 > story.target + 1e-6)


@compiled
def _is_far(story: _Story, draft: _Draft) -> bool:
    return story.target - draft.used.cost > _NEAR * story.mean_cost
