"""PageRank on a story's graph of similar sentences, which LexRank and the Markov random walk share."""

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.compiled import compiled
from sdsum_core.vectors.space import Vectors, similarities

DAMPING = 0.85
MAX_LINKS = 16_000_000  # every pair of 5,600 sentences; a longer story keeps its strongest links
_LEVELS = 1000
_MAX_STEPS = 60
_SQUARED_TOLERANCE = 1e-16


def visits(vectors: Vectors, threshold: float, weighted: bool) -> Floats:
    """Return the share of its time that a walk spends at each sentence. Cosines above `threshold` link.

    Links are either weighted by their cosines, or all alike and joined by one from each sentence to itself.
    """
    sizes = np.diff(vectors.starts)
    pairs, thresholds = sizes * (sizes - 1) // 2, np.full(len(sizes), threshold, float)
    for story in np.flatnonzero(pairs > MAX_LINKS).tolist():
        counts = np.zeros(_LEVELS + 1, np.int64)
        _count_by_level(counts, vectors, story)
        too_low = np.flatnonzero(np.cumsum(counts[::-1])[::-1] > MAX_LINKS)[-1]
        thresholds[story] = max(threshold, too_low / _LEVELS if too_low < _LEVELS else np.inf)
    room = min(int(pairs.max(initial=0)), MAX_LINKS) + 1
    shares = np.empty(vectors.starts[-1])
    _walk(shares, vectors, thresholds, weighted, np.empty(room, np.uint32), np.empty(room, np.float32))
    return shares


@compiled
def _count_by_level(counts: Ints, vectors: Vectors, story: int) -> None:
    """Count a story's cosines in a histogram, whose bin `k` ends at `k / _LEVELS`."""
    first = vectors.starts[story]
    row = np.empty(vectors.starts[story + 1] - first, np.float64)
    for i in range(len(row)):
        similarities(vectors, story, first + i, row)
        for j in range(i):
            counts[min(max(int(np.ceil(row[j] * _LEVELS)), 0), _LEVELS)] += 1


@compiled
def _walk(
    shares: Floats, vectors: Vectors, thresholds: Floats, weighted: bool, others: Ints, weights: Floats
) -> None:
    for story in range(len(thresholds)):
        first, end = vectors.starts[story], vectors.starts[story + 1]
        row, starts = np.empty(end - first, np.float64), np.empty(end - first + 1, np.int64)
        count = starts[0] = 0
        for i in range(len(row)):
            similarities(vectors, story, first + i, row)
            for j in range(i):
                others[count], weights[count] = j, row[j] if weighted else 1.0
                count = min(count + (row[j] > thresholds[story]), len(others) - 1)
            starts[i + 1] = count
        _solve(shares[first:end], starts, others, weights, 0.0 if weighted else 1.0)


@compiled
def _solve(shares: Floats, starts: Ints, others: Ints, weights: Floats, loop: float) -> None:
    """Solve `(degrees - DAMPING * links) @ x = 1 - DAMPING`, for which the shares go as `degrees * x`.

    Links go both ways, so conjugate gradients apply, and need a fraction of the power method's steps.
    """
    size = len(shares)
    scratch = np.empty((4, size), np.float64)
    degrees, residual, direction, linked = scratch[0], scratch[1], scratch[2], scratch[3]
    for i in range(size):
        direction[i] = 1
    _follow(degrees, direction, starts, others, weights, loop)
    for i in range(size):
        degrees[i] += degrees[i] == 0
        shares[i], direction[i] = 1, 1 / degrees[i]
    _follow(linked, direction, starts, others, weights, loop)
    for i in range(size):
        residual[i] = DAMPING * (linked[i] - 1)
    previous = np.inf
    for _ in range(_MAX_STEPS):
        error = scaled = bend = 0.0
        for i in range(size):
            error += residual[i] ** 2
            scaled += residual[i] ** 2 / degrees[i]
        if error <= _SQUARED_TOLERANCE * size:
            break
        for i in range(size):
            direction[i] = residual[i] / degrees[i] + scaled / previous * direction[i]
        _follow(linked, direction, starts, others, weights, loop)
        for i in range(size):
            linked[i] = degrees[i] * direction[i] - DAMPING * linked[i]
            bend += direction[i] * linked[i]
        for i in range(size):
            shares[i] += scaled / bend * direction[i] * degrees[i]
            residual[i] -= scaled / bend * linked[i]
        previous = scaled
    total = 0.0  # short of `size` by what sentences without links lose, which a walk spreads evenly
    for i in range(size):
        total += shares[i]
    for i in range(size):
        shares[i] /= total


@compiled
def _follow(totals: Floats, values: Floats, starts: Ints, others: Ints, weights: Floats, loop: float) -> None:
    """Set `totals = links @ values`, where each sentence lists its links to earlier ones."""
    for i in range(len(values)):
        own, total = values[i], loop * values[i]
        for link in range(starts[i], starts[i + 1]):
            total += weights[link] * values[others[link]]
            totals[others[link]] += weights[link] * own
        totals[i] = total
