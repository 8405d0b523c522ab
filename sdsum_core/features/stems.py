"""English stems, so that "vote", "votes" and "voted" count as one word of a story.

Training stems each word once and stores the result, since stemming while summarising would be slow.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sdsum_core.arrays import Ints
from sdsum_core.batch import Batch
from sdsum_core.text.index import KeyIndex, short_keys
from sdsum_core.text.terms import Terms
from sdsum_core.text.tokens import keys_of

_MOST_WORDS = 40_000


def stem_table(batches: Sequence[Batch]) -> tuple[Ints, Ints]:
    """Return the sorted short keys of common words that differ from their stems, and the stems' keys."""
    import Stemmer

    counts: Counter[str] = Counter()
    for batch in batches:
        firsts, string = batch.terms.first_token[_latin(batch)], batch.folded.string
        spans = zip(batch.words.begins[firsts].tolist(), batch.words.ends[firsts].tolist(), strict=True)
        counts.update(string[begin:end] for begin, end in spans)
    words = [word for word, _ in counts.most_common(_MOST_WORDS)]
    keys, stems = keys_of(words), keys_of(Stemmer.Stemmer("english").stemWords(words))
    known, rows = np.unique(short_keys(keys[keys != stems]), return_index=True)
    return known, stems[keys != stems][rows]


def stem_numbers(batch: Batch, index: KeyIndex, stems: Ints) -> tuple[Ints, Ints]:
    """Return the English terms of a batch, and a number for each that a story's words of one stem share."""
    latin = _latin(batch)
    keys = batch.terms.keys.take(latin)
    if len(stems):
        rows = index.rows(keys)
        keys = np.where(rows >= 0, stems.take(rows), keys)
    return latin, Terms.of(keys, np.searchsorted(latin, batch.terms.starts)).of_token


def _latin(batch: Batch) -> Ints:
    """Return the terms that begin with a letter from a to z."""
    initials = batch.folded.codes.take(batch.words.begins.take(batch.terms.first_token))
    return np.flatnonzero((initials >= ord("a")) & (initials <= ord("z")))
