"""Ragged arrays: one flat array of items, and `starts`, where each group of them begins."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]
type Numbers = NDArray[Any]


def offsets(sizes: Sequence[int] | Ints | Bools) -> Ints:
    """Return where each group of these sizes starts, and then where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def owners(starts: Ints) -> Ints:
    """Return the number of each item's group."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def spans(starts: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Return the `starts` that these groups have on their own, and their items' old positions."""
    sizes = starts[groups + 1] - starts[groups]
    taken = offsets(sizes)
    return taken, np.arange(taken[-1]) + np.repeat(starts[groups] - taken[:-1], sizes)


def sums(values: Numbers, starts: Ints) -> Floats:
    """Return each group's total. Each is added up by itself, so no other group changes its rounding."""
    totals, filled = np.zeros(len(starts) - 1), np.flatnonzero(starts[1:] > starts[:-1])
    totals[filled] = np.add.reduceat(values, starts[filled], dtype=float)
    return totals
