"""Ragged arrays: one flat array of items, and `starts`, where each group of them begins."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]
type Numbers = NDArray[Any]


def offsets(sizes: Sequence[int] | Ints | Bools) -> Ints:
    """Return where each group of these sizes starts, and then where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=starts[1:])
    return starts


def owners(starts: Ints) -> Ints:
    """Return the number of each item's group."""
    return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])


def spans(starts: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Return the `starts` that these groups have on their own, and their items' old positions."""
    sizes = starts[groups + 1] - starts[groups]
    taken = offsets(sizes)
    return taken, np.arange(taken[-1]) + np.repeat(starts[groups] - taken[:-1], sizes)


def sums(values: Numbers, starts: Ints) -> Floats:
    """Return each group's total. Each is added up by itself, so no other group changes its rounding."""
    is_filled = starts[1:] > starts[:-1]
    totals = np.zeros(len(is_filled))
    totals[is_filled] = np.add.reduceat(values, starts[:-1][is_filled], dtype=float)
    return totals


# These two are `np.roll` by one place, whose fixed cost is eight times theirs.


def previous[Array: Numbers](values: Array) -> Array:
    """Return each item's neighbour before. The first item gets the last."""
    return cast(Array, np.concatenate((values[-1:], values[:-1])))


def following[Array: Numbers](values: Array) -> Array:
    """Return each item's neighbour after. The last item gets the first."""
    return cast(Array, np.concatenate((values[1:], values[:1])))
