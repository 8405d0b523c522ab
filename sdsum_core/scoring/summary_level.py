"""Summary-level ROUGE-L (Lin 2004, section 3.2), which does not mind the order of sentences."""

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.compiled import compiled, int64
from sdsum_core.scoring.overlap import BLOCK, ReferenceTerms, Texts, record, shared, sweep


def union_scores(sentences: Texts, story_starts: Ints, wanted: ReferenceTerms, line_starts: Ints) -> Floats:
    """Return each story's precision, recall and F1. `line_starts` cut the references into sentences."""
    words, own_starts = wanted.words, sentences.starts[story_starts]
    table = np.empty((len(story_starts) - 1, 3))
    _union(
        table,
        (words.match(sentences.keys, own_starts), sentences.starts, story_starts),
        (words.of_token, line_starts, line_starts.searchsorted(words.token_starts), wanted.reference_starts),
        np.zeros(len(words) + 1, np.int64),
        np.zeros(len(words) + 1, np.uint64),
        np.full(len(words.of_token), -1),
        np.empty(((len(words.of_token) // BLOCK).bit_length() + 2, len(sentences.keys)), np.uint64),
    )
    return table


@compiled
def _union(
    table: Floats,
    summaries: tuple[Ints, Ints, Ints],
    references: tuple[Ints, Ints, Ints, Ints],
    left: Ints,
    masks: Ints,
    marks: Ints,
    rows: Ints,
) -> None:
    own, own_starts, story_starts = summaries
    wanted, line_starts, first_lines, reference_starts = references
    for story in range(len(table)):
        summary = own[own_starts[story_starts[story]] : own_starts[story_starts[story + 1]]]
        first, end = reference_starts[story], reference_starts[story + 1]
        hits = size = int64(0)
        for reference in range(first, end):
            for line in range(first_lines[reference], first_lines[reference + 1]):
                low, high = line_starts[line], line_starts[line + 1]
                for sentence in range(story_starts[story], story_starts[story + 1]):
                    tokens = own[own_starts[sentence] : own_starts[sentence + 1]]
                    _mark(wanted[low:high], marks[low:high], tokens, masks, rows)
            # A token of the summary may have marked several lines, but counts once.
            low, high = line_starts[first_lines[reference]], line_starts[first_lines[reference + 1]]
            hits += shared(summary, marks[low:high], left)
            size += high - low
        record(table, story, int64(0), hits, len(summary), size, end - first)


@compiled
def _mark(line: Ints, marks: Ints, sentence: Ints, masks: Ints, rows: Ints) -> None:
    """Copy from the line to `marks` the longest common subsequence that ROUGE-1.5.5 would trace back.

    The table is never held. `rows` keeps the row above one block for each bit of the current block's number,
    and the others are worked out again from those.
    """
    columns, i, j = rows[-1], len(line), len(sentence)
    for at in range(j):
        rows[0, at] = 0
    depth = reached = 0
    while i > 0 and j > 0:
        block = (i - 1) // BLOCK
        while reached < block:
            step = 1
            while reached + 2 * step <= block:
                step *= 2
            for at in range(j):
                rows[depth + 1, at] = rows[depth, at]
            depth += 1
            for begin in range(reached * BLOCK, (reached + step) * BLOCK, BLOCK):
                sweep(line[begin : begin + BLOCK], sentence[:j], masks, rows[depth], columns)
            reached += step
        sweep(line[block * BLOCK : i], sentence[:j], masks, rows[depth], columns)
        while i > block * BLOCK and j > 0:
            if line[i - 1] == sentence[j - 1]:
                marks[i - 1] = line[i - 1]
                i, j = i - 1, j - 1
            elif columns[j - 1] >> np.uint64((i - 1) % BLOCK) & np.uint64(1):
                i -= 1
            else:
                j -= 1
        depth, reached = depth - 1, block & (block - 1)
