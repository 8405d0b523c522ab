"""Keeps a recogniser's loops and invented credits as sentences of their own, which `summarize` leaves out."""

import itertools
from collections.abc import Sequence, Set

from sdsum.ingest.timeline import Timeline

_NEIGHBOURS = 50  # spans that are judged together


def aside_edges(timeline: Timeline, known: Set[int]) -> set[int]:
    """Return the offsets before and after each span that nobody said, unless all spans end at known ones."""
    offsets = timeline.span_offsets[1:]
    if known >= set(offsets):
        return set()
    beside = itertools.pairwise(_unspoken([span.text for span in timeline.spans]))
    return set(itertools.compress(offsets, map(any, beside)))


def _unspoken(texts: Sequence[str]) -> list[bool]:
    # These take longer to load than most transcripts take to ingest.
    import numpy as np

    from sdsum_core.text import tokens
    from sdsum_core.text.faults import Verdict, judge
    from sdsum_core.text.folding import fold_all

    folded = fold_all(texts)
    units = tokens.units(folded)
    # A caption that comes back now and then, as in adverts, is still part of its sentence.
    verdicts = judge(folded, units, np.append(np.arange(0, len(texts), _NEIGHBOURS), len(texts)))
    return ((verdicts >= Verdict.LOOP) & (units.lengths > 0)).tolist()
