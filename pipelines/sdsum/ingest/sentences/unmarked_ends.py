"""Ends of sentences that neither a stop nor a pause marks."""

import itertools
import re
from collections.abc import Sequence, Set

from sdsum.ingest.sentences.timeline import Timeline
from sdsum.ingest.text import LINKING_WORDS
from sdsum_core.text.abbreviations import FIRST_WORDS

_NEIGHBOURS = 50  # spans that are judged together
# A sentence that opens with a name, as in `Ann Lee reporting from Leeds,`, but is not said to that person.
_NAME_FIRST = re.compile(
    r"[.?!] ([A-Z][a-z]+)(?: [A-Z][\w'’-]+){1,2}(?: reporting| there)?(?: (?:in|at|from)(?: [A-Z]\w+){1,2})?,"
    r"(?= (?!(?:who|whose|our|is|has|was|thanks?|what|how|why|tell|you|can|the BBC|one of|D\.?C)\b))"
)
_REPORTER = re.compile(r"(?i)correspondent|editor|reporter|report(?:s|ing| from| by)")
_LONGEST_REPORT = 6000  # characters


def around_unspoken(timeline: Timeline, known: Set[int]) -> set[int]:
    """Return the offsets before and after each of a recogniser's loops and invented credits.

    As sentences of their own, `summarize` can leave them out. `known` are the ends that are found already.
    """
    offsets = timeline.span_offsets[1:]
    if known >= set(offsets):
        return set()
    beside = itertools.pairwise(_unspoken([span.text for span in timeline.spans]))
    return set(itertools.compress(offsets, map(any, beside)))


def after_sign_offs(text: str) -> set[int]:
    """Return the offset after each reporter's name that closes a report.

    A recogniser often puts only a comma there, which would open the next story with the wrong person.
    """
    ends = set()
    for found in _NAME_FIRST.finditer(text):
        name, (first, stop) = found[1], found.span()
        if name.lower() in FIRST_WORDS | LINKING_WORDS or _REPORTER.search(text, stop, stop + 30):
            continue
        earlier = text[max(first - _LONGEST_REPORT, 0) : first]
        mentions = (said.end() for said in _REPORTER.finditer(earlier))
        if any(f" {name} " in earlier[max(place - 45, 0) : place + 35] for place in mentions):
            ends.add(stop)
    return ends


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
