"""ROUGE-1, 2 and L of token arrays. Counts are summed over a story's references, as in ROUGE-1.5.5."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.compiled import compiled, int64
from sdsum_core.text.terms import Terms
from sdsum_core.text.tokens import bigrams

BLOCK = 64  # the tokens of a reference that one machine word stands for


class Texts(NamedTuple):
    """Tokenised texts. Text `t` has the tokens `keys[starts[t]:starts[t + 1]]`."""

    keys: Ints
    starts: Ints


@dataclass(frozen=True)
class ReferenceTerms:
    """The words and bigrams of some stories' references, to score summaries against.

    A token that no reference has is numbered -1, so tables by term end in a spare slot.
    """

    words: Terms
    pairs: Terms
    reference_starts: Ints  # story `s` has the references `reference_starts[s]:reference_starts[s + 1]`

    @classmethod
    def of(cls, references: Texts, reference_starts: Ints) -> Self:
        words = Terms.of(*references, reference_starts)
        return cls(words, Terms.of(*bigrams(*references), reference_starts), reference_starts)

    def scores(self, summaries: Texts) -> Floats:
        """Return each story's precision, recall and F1 by ROUGE-1, 2 and L; NaN without a reference."""
        words, pairs = self._matched(self.words, *summaries), self._matched(self.pairs, *bigrams(*summaries))
        table = np.empty((len(self.reference_starts) - 1, 9))
        left = np.zeros(len(self.words.of_token) + 1, np.int64)
        _rouge_n(table, 0, *words, left)
        _rouge_n(table, 3, *pairs, left)
        carries, columns = np.empty((2, len(summaries.keys)), np.uint64)
        _rouge_l(table, 6, *words, left.view(np.uint64), carries, columns)
        return table

    def _matched(self, terms: Terms, keys: Ints, starts: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        return terms.match(keys, starts), starts, terms.of_token, terms.token_starts, self.reference_starts


@compiled
def record(
    table: Floats, story: int, column: int, hits: int, size: int, wanted: int, references: int
) -> None:
    """Write the precision, recall and F1 of a summary of `size` tokens, whose references have `wanted`."""
    hit = hits if references else np.nan
    table[story, column] = hit / max(size * references, 1)
    table[story, column + 1] = hit / max(wanted, 1)
    table[story, column + 2] = 2 * hit / max(size * references + wanted, 1)


@compiled
def _rouge_n(
    table: Floats,
    column: int,
    own: Ints,
    own_starts: Ints,
    wanted: Ints,
    wanted_starts: Ints,
    reference_starts: Ints,
    left: Ints,
) -> None:
    for story in range(len(table)):
        first, end = reference_starts[story], reference_starts[story + 1]
        summary, hits = own[own_starts[story] : own_starts[story + 1]], int64(0)
        for reference in range(first, end):
            hits += shared(summary, wanted[wanted_starts[reference] : wanted_starts[reference + 1]], left)
        record(
            table, story, column, hits, len(summary), wanted_starts[end] - wanted_starts[first], end - first
        )


@compiled
def shared(summary: Ints, reference: Ints, left: Ints) -> int:
    """Return how many tokens the two share, in any order. `left` is zeros, before and after."""
    for token in range(len(reference)):
        left[reference[token]] += 1
    hits = left[-1] = 0
    for token in range(len(summary)):
        hit = left[summary[token]] > 0
        left[summary[token]] -= hit
        hits += hit
    for token in range(len(reference)):
        left[reference[token]] = 0
    return hits


@compiled
def _rouge_l(
    table: Floats,
    column: int,
    own: Ints,
    own_starts: Ints,
    wanted: Ints,
    wanted_starts: Ints,
    reference_starts: Ints,
    masks: Ints,
    carries: Ints,
    columns: Ints,
) -> None:
    for story in range(len(table)):
        first, end = reference_starts[story], reference_starts[story + 1]
        summary, hits = own[own_starts[story] : own_starts[story + 1]], int64(0)
        for reference in range(first, end):
            for j in range(len(summary)):
                carries[j] = 0
            last = wanted_starts[reference + 1]
            for begin in range(wanted_starts[reference], last, BLOCK):
                sweep(wanted[begin : min(begin + BLOCK, last)], summary, masks, carries, columns)
            for j in range(len(summary)):
                hits += int64(carries[j])
        record(
            table, story, column, hits, len(summary), wanted_starts[end] - wanted_starts[first], end - first
        )


@compiled
def sweep(block: Ints, summary: Ints, masks: Ints, carries: Ints, columns: Ints) -> None:
    """Work out a block of rows of the table of longest common subsequences, a bit a cell (Hyyrö 2004).

    `carries[j]` is 1 where the table grows at column `j`: on entry in the row above the block, and then in
    its last row. Bit `i` of `columns[j]` is cleared where it grows at the block's row `i`.
    """
    for i in range(len(block)):
        masks[block[i]] |= np.uint64(1) << np.uint64(i)
    column = ~np.uint64(0)
    for j in range(len(summary)):
        matches = column & masks[summary[j]]
        total, rest = column + matches + carries[j], column - matches
        carries[j] = (matches | (column & ~total)) >> np.uint64(BLOCK - 1)
        columns[j] = column = total | rest
    for i in range(len(block)):
        masks[block[i]] = 0
