"""Branch and bound for the integer program of `ilp`.

HiGHS, behind `scipy.optimize.milp`, takes hundreds of times as long on a news story, and prints to
standard output whatever its options say.
"""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.compiled import compiled, int64
from sdsum_core.selection.greedy import LEAST_COST
from sdsum_core.text.terms import Bags

_ROUNDING = 1 + 1e-9


class Cover(NamedTuple):
    """The terms that sentences hold, and which of them the summary so far covers."""

    bags: Bags
    weights: Floats  # each term's
    holders: Ints  # how many sentences of the summary so far hold each term
    costs: Floats


@compiled
def gain(cover: Cover, sentence: int) -> float:
    """Return the weight of the sentence's terms that the summary does not yet cover."""
    total = 0.0
    for entry in range(cover.bags.starts[sentence], cover.bags.starts[sentence + 1]):
        term = cover.bags.terms[entry]
        total += cover.weights[term] * (cover.holders[term] == 0)
    return total


@compiled
def hold(cover: Cover, sentence: int, change: int) -> None:
    """Add the sentence to the summary (`change` is 1), or take it out (-1)."""
    for entry in range(cover.bags.starts[sentence], cover.bags.starts[sentence + 1]):
        cover.holders[cover.bags.terms[entry]] += change


@compiled
def improve(chosen: Bools, candidates: Ints, cover: Cover, room: float, work: int) -> None:
    """Choose among the candidates anew, if a set within the room covers more than those now chosen.

    `cover` holds the summary's other sentences. The search ends early after looking at `work` terms.
    """
    size, to_beat = len(candidates), 0.0
    for sentence in candidates:
        to_beat += gain(cover, sentence) * chosen[sentence] * _ROUNDING
        hold(cover, sentence, int64(chosen[sentence]))
    for sentence in candidates:
        hold(cover, sentence, -int64(chosen[sentence]))

    # Depth `d` has taken `d` sentences. It tries its queue in order, each with only those that follow it.
    queues, gains = np.empty((size + 1, size), np.int64), np.empty((size + 1, size), np.float64)
    nexts, ends = np.empty(size + 1, np.int64), np.empty(size + 1, np.int64)
    rooms, worths = np.empty(size + 1, np.float64), np.empty(size + 1, np.float64)
    depth, nexts[0], rooms[0], worths[0] = 0, 0, room, 0.0
    ends[0], _ = _queue(queues[0], gains[0], candidates, cover, room)
    while depth >= 0 and work > 0:
        at, end = nexts[depth], ends[depth]
        most = _bound(queues[depth, at:end], gains[depth, at:end], cover.costs, rooms[depth])
        if at == end or worths[depth] + most <= to_beat:
            depth -= 1
            if depth >= 0:
                hold(cover, queues[depth, nexts[depth] - 1], int64(-1))
            continue
        sentence, rest = queues[depth, at], queues[depth, at + 1 : end]
        hold(cover, sentence, int64(1))
        nexts[depth], nexts[depth + 1] = at + 1, 0
        rooms[depth + 1] = rooms[depth] - cover.costs[sentence]
        worths[depth + 1] = worths[depth] + gains[depth, at]
        depth += 1
        ends[depth], looked_at = _queue(queues[depth], gains[depth], rest, cover, rooms[depth])
        work -= looked_at + end - at
        if worths[depth] > to_beat:
            to_beat = worths[depth] * _ROUNDING
            for candidate in candidates:
                chosen[candidate] = False
            for step in range(depth):
                chosen[queues[step, nexts[step] - 1]] = True


@compiled
def _queue(queue: Ints, gains: Floats, sentences: Ints, cover: Cover, room: float) -> tuple[int, int]:
    """Queue those that fit and add weight, best for their cost first. Return how many, and the work."""
    size = looked_at = 0
    for sentence in sentences:
        if cover.costs[sentence] > room:
            continue
        added, cost, at = gain(cover, sentence), max(cover.costs[sentence], LEAST_COST), size
        looked_at += cover.bags.starts[sentence + 1] - cover.bags.starts[sentence]
        if added > 0:
            while at > 0 and gains[at - 1] * cost < added * max(cover.costs[queue[at - 1]], LEAST_COST):
                queue[at], gains[at] = queue[at - 1], gains[at - 1]
                at -= 1
            queue[at], gains[at] = sentence, added
            size += 1
    return size, looked_at


@compiled
def _bound(queue: Ints, gains: Floats, costs: Floats, room: float) -> float:
    """Return the most that the queue could add: as if no two shared a term, and the last were cut to fit."""
    total = 0.0
    for at in range(len(queue)):
        if costs[queue[at]] > room:
            return total + gains[at] * room / costs[queue[at]]
        total, room = total + gains[at], room - costs[queue[at]]
    return total
