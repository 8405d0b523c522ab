"""Sums over a batch's tokens, from terms to sentences and back. No story changes another's rounding."""

import numpy as np

from sdsum_core.arrays import Floats, Ints, Numbers
from sdsum_core.compiled import compiled
from sdsum_core.text.terms import Terms


def sentence_totals(of_terms: Numbers, terms: Terms) -> Floats:
    """Return, for each sentence, the sum of its tokens' values."""
    totals = np.empty(len(terms.token_starts) - 1)
    _gather(np.ascontiguousarray(of_terms, float), terms.of_token, terms.token_starts, totals)
    return totals


def term_totals(of_sentences: Numbers, terms: Terms) -> Floats:
    """Return, for each term, the sum of its sentence's value over all its occurrences."""
    totals = np.zeros(len(terms))
    _scatter(np.ascontiguousarray(of_sentences, float), terms.of_token, terms.token_starts, totals)
    return totals


@compiled
def _gather(of_terms: Floats, of_token: Ints, starts: Ints, totals: Floats) -> None:
    for sentence in range(len(totals)):
        total = 0.0
        for token in range(starts[sentence], starts[sentence + 1]):
            total += of_terms[np.uint64(of_token[np.uint64(token)])]  # unsigned, to skip the test for < 0
        totals[sentence] = total


@compiled
def _scatter(of_sentences: Floats, of_token: Ints, starts: Ints, totals: Floats) -> None:
    for sentence in range(len(of_sentences)):
        value = of_sentences[sentence]
        for token in range(starts[sentence], starts[sentence + 1]):
            totals[np.uint64(of_token[np.uint64(token)])] += value
