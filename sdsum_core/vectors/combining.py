"""Sums and products of rows. Unlike BLAS, these round a row the same way in any batch."""

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.compiled import compiled, int64
from sdsum_core.vectors.space import dot


@compiled
def add_rows(totals: Floats, into: int, weights: Floats, rows: Floats, first: int, end: int) -> None:
    """Add `weights[first:end] @ rows[first:end]` to `totals[into]`, four rows at a time for speed."""
    rest = end - (end - first) % 4
    for k in range(first, rest, 4):
        a, b, c, d = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for axis in range(rows.shape[1]):
            totals[into, axis] += (
                a * rows[k, axis] + b * rows[k + 1, axis] + c * rows[k + 2, axis] + d * rows[k + 3, axis]
            )
    for k in range(rest, end):
        weight = weights[k]
        for axis in range(rows.shape[1]):
            totals[into, axis] += weight * rows[k, axis]


def story_sums(sentences: Floats, weights: Floats, starts: Ints) -> Floats:
    """Return the weighted sum of each story's sentence vectors."""
    totals = np.zeros((len(starts) - 1, sentences.shape[1]), np.float32)
    _add_stories(totals, weights.astype(np.float32), sentences, starts)
    return totals


@compiled
def _add_stories(totals: Floats, weights: Floats, sentences: Floats, starts: Ints) -> None:
    for story in range(len(totals)):
        add_rows(totals, story, weights, sentences, starts[story], starts[story + 1])


def times(rows: Floats, matrix: Floats) -> Floats:
    """Return `rows @ matrix`, in float32."""
    product = np.zeros((len(rows), matrix.shape[1]), np.float32)
    _add_products(product, rows, matrix)
    return product


@compiled
def _add_products(product: Floats, rows: Floats, matrix: Floats) -> None:
    for i in range(len(rows)):
        add_rows(product, i, rows[i], matrix, int64(0), len(matrix))


@compiled
def norms(rows: Floats) -> Floats:
    lengths = np.empty(len(rows), np.float32)
    for i in range(len(rows)):
        lengths[i] = np.sqrt(dot(rows, i, rows, i))
    return lengths
