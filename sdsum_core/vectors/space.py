"""Unit vectors for a batch's sentences, dense or sparse, behind one way of asking for similarities.

Similarities come a row at a time, so no method needs memory for a long story's whole matrix.
"""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Floats, Ints, offsets, owners, sums
from sdsum_core.compiled import compiled
from sdsum_core.text.terms import Terms


class Sparse(NamedTuple):
    """A sparse matrix. Row `i` has `weights[starts[i]:starts[i + 1]]` in the same stretch of `columns`."""

    starts: Ints
    columns: Ints
    weights: Floats


class Vectors(NamedTuple):
    """A batch's sentence vectors. One without a known word is zero, and so is similar to nothing."""

    starts: Ints  # of the stories
    relevance: Floats  # each sentence's cosine with its whole story
    dense: Floats  # float32, sentences by dimensions; it has no columns where the vectors are sparse
    by_sentence: Sparse  # sentences by terms; empty where the vectors are dense
    by_term: Sparse  # the same, transposed


_NOTHING = Sparse(np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0))


def dense_vectors(starts: Ints, sentences: Floats, stories: Floats) -> Vectors:
    """Return `Vectors` from float32 rows for sentences and stories, which are scaled to length 1 in place."""
    _scale_to_unit(sentences)
    _scale_to_unit(stories)
    return Vectors(starts, _cosines(starts, sentences, stories), sentences, _NOTHING, _NOTHING)


def sparse_vectors(starts: Ints, terms: Terms, in_sentences: Floats, in_story: Floats) -> Vectors:
    """Return `Vectors` from a weight for each entry of `terms.bags`, and one for each term in its story."""
    bags = terms.bags
    sentence = owners(bags.starts)
    weights = in_sentences / np.maximum(np.sqrt(sums(in_sentences**2, bags.starts)), 1e-30)[sentence]
    whole = in_story / np.maximum(np.sqrt(sums(in_story**2, terms.starts)), 1e-30)[terms.story]
    term_starts = offsets(terms.sentence_counts)
    order = _transposed_order(bags.terms, term_starts)
    return Vectors(
        starts,
        sums(weights * whole[bags.terms], bags.starts),
        np.zeros((starts[-1], 0), np.float32),
        Sparse(bags.starts, bags.terms, weights),
        Sparse(term_starts, sentence[order], weights[order]),
    )


@compiled
def similarities(vectors: Vectors, story: int, sentence: int, row: Floats) -> None:
    """Fill `row`, which has a place for each sentence of the story, with their cosines with `sentence`."""
    first, dense = vectors.starts[story], vectors.dense
    for other in range(len(row)):
        row[other] = dot(dense, sentence, dense, first + other)
    if dense.shape[1] == 0:
        own, holders = vectors.by_sentence, vectors.by_term
        for entry in range(own.starts[sentence], own.starts[sentence + 1]):
            term, weight = own.columns[entry], own.weights[entry]
            for holder in range(holders.starts[term], holders.starts[term + 1]):
                row[holders.columns[holder] - first] += weight * holders.weights[holder]


@compiled
def dot(left: Floats, i: int, right: Floats, j: int) -> np.float32:
    total = np.float32(0)
    for axis in range(left.shape[1]):
        total += left[i, axis] * right[j, axis]
    return total


@compiled
def _scale_to_unit(rows: Floats) -> None:
    for i in range(len(rows)):
        scale = np.float32(1 / max(np.sqrt(dot(rows, i, rows, i)), 1e-30))
        for axis in range(rows.shape[1]):
            rows[i, axis] *= scale


@compiled
def _cosines(starts: Ints, sentences: Floats, stories: Floats) -> Floats:
    cosines = np.empty(len(sentences), np.float64)
    for story in range(len(stories)):
        for i in range(starts[story], starts[story + 1]):
            cosines[i] = dot(sentences, i, stories, story)
    return cosines


@compiled
def _transposed_order(columns: Ints, column_starts: Ints) -> Ints:
    order, free = np.empty(len(columns), np.int64), column_starts.copy()
    for entry, column in enumerate(columns):
        order[free[column]] = entry
        free[column] += 1
    return order
