"""The distinct bigrams of each story's shortlisted sentences, and where each first occurs in those."""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets
from sdsum_core.batch import Batch
from sdsum_core.compiled import compiled
from sdsum_core.text.terms import Terms


class Places(NamedTuple):
    """An array for each fact of a bigram."""

    row: Ints  # among the bigrams of all sentences
    token: Ints  # among the bigram tokens of the shortlist
    before: Ints  # how many bigrams come before it in its sentence
    remaining: Ints  # and how many the sentence has from it on
    unit: Ints  # the first of its two units
    left_word: Ints  # the words that those lie in
    right_word: Ints


def locate(batch: Batch, every: Terms, shortlist: Bools) -> tuple[Terms, Places]:
    """Return the shortlist's bigrams, with their counts in the whole story, and their places."""
    token_starts = offsets(np.diff(every.token_starts) * shortlist)
    of_token, number_of = np.empty(token_starts[-1], np.int64), np.full(len(every), -1, np.int32)
    found = np.empty((len(Places._fields), len(of_token)), np.int64)
    units, words = (batch.units.starts, batch.units.begins), (batch.words.starts, batch.words.begins)
    count = _locate(
        every.of_token, every.token_starts, token_starts, *units, *words, number_of, of_token, found
    )
    places = Places(*found[:, :count])
    starts = np.searchsorted(places.token, token_starts[batch.starts])
    keys, counts = every.keys.take(places.row), every.counts.take(places.row)
    return Terms(starts, keys, counts, places.token, of_token, token_starts), places


def window_means(values: Floats, bigrams: Terms, low: int, high: int) -> Floats:
    """Return the mean value of the bigrams from `low` to `high` places on, within the sentence; else 0."""
    means, running = np.empty(len(bigrams), np.float32), np.empty(len(bigrams.of_token) + 1, np.float32)
    values = np.ascontiguousarray(values, np.float32)
    _window_means(
        values, bigrams.of_token, bigrams.token_starts, bigrams.first_token, low, high, running, means
    )
    return means


@compiled
def _locate(
    row_of: Ints,
    every_starts: Ints,
    token_starts: Ints,
    unit_starts: Ints,
    unit_begins: Ints,
    word_starts: Ints,
    word_begins: Ints,
    number_of: Ints,
    of_token: Ints,
    found: Ints,
) -> int:
    count = 0
    for sentence in range(len(token_starts) - 1):
        first, size = token_starts[sentence], token_starts[sentence + 1] - token_starts[sentence]
        right, last_word = word_starts[sentence], word_starts[sentence + 1] - 1
        for place in range(size):
            row, unit = row_of[every_starts[sentence] + place], unit_starts[sentence] + place
            while right < last_word and word_begins[right + 1] <= unit_begins[unit]:
                right += 1
            left = right
            right += (right < last_word) & (word_begins[min(right + 1, last_word)] <= unit_begins[unit + 1])
            # Written even for a bigram that is not new, which is faster than to ask; the next overwrites it.
            found[0, count], found[1, count], found[2, count] = row, first + place, place
            found[3, count], found[4, count], found[5, count], found[6, count] = (
                size - place,
                unit,
                left,
                right,
            )
            is_new = number_of[row] < 0
            of_token[first + place] = number_of[row] = count if is_new else number_of[row]
            count += is_new
    return count


@compiled
def _window_means(
    values: Floats,
    of_token: Ints,
    starts: Ints,
    first_token: Ints,
    low: int,
    high: int,
    running: Floats,
    means: Floats,
) -> None:
    bigram = 0
    for sentence in range(len(starts) - 1):
        first, size = starts[sentence], starts[sentence + 1] - starts[sentence]
        total = running[0] = np.float32(0)
        for place in range(size):
            total += values[np.uint64(of_token[np.uint64(first + place)])]
            running[np.uint64(place + 1)] = total
        while bigram < len(means) and first_token[bigram] < first + size:
            place = first_token[bigram] - first
            begin, end = max(place + low, 0), min(place + high + 1, size)
            means[bigram] = (running[np.uint64(end)] - running[np.uint64(begin)]) / np.float32(
                max(end - begin, 1)
            )
            bigram += 1
