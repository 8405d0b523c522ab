"""A sample of bounded size from an archive of any length, the same in whatever order it is read."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Ints, sums
from sdsum_core.errors import UsageError
from sdsum_core.inputs import Stories

MAX_STORIES = 60_000  # a lexicon counts stories in 16 bits
MAX_CHARS = 12_000_000


@dataclass(frozen=True)
class Sample:
    stories: Stories  # by date and id
    archive_size: int


def draw(archive: Iterable[Stories], max_chars: int = MAX_CHARS) -> Sample:
    """Every story holds a lottery ticket, and the lowest tickets win. Stories with references come first."""
    held: list[Stories] = []
    cutoff, chars, archive_size = np.iinfo(np.int64).max, 0, 0
    for stories in archive:
        archive_size += len(stories)
        held.append(stories.take(np.flatnonzero(_tickets(stories) < cutoff)))
        chars += int(_sizes(held[-1]).sum())
        if chars > 1.25 * max_chars:
            winners, cutoff = _winners(Stories.joined(held), max_chars, cutoff)
            held, chars = [winners], int(_sizes(winners).sum())
    if not archive_size:
        raise UsageError("there are no stories to train on")
    winners, _ = _winners(Stories.joined(held), max_chars, cutoff)
    return Sample(winners.take(sorted(range(len(winners)), key=winners.keys.__getitem__)), archive_size)


def _sizes(stories: Stories) -> Ints:
    """In characters, with a charge for each sentence and story, since those take memory too."""
    chars = sums(np.fromiter(map(len, stories.texts), np.int64, len(stories.texts)) + 5, stories.starts)
    return chars.astype(np.int64) + 10


def _tickets(stories: Stories) -> Ints:
    bounds = stories.starts.tolist()
    names = (key or "".join(stories.texts[bounds[s] : bounds[s + 1]]) for s, key in enumerate(stories.keys))
    digests = b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    unreferenced = np.array([not references for references in stories.references], np.int64)
    return (np.frombuffer(digests, "<u8") >> np.uint64(3)).astype(np.int64) + (unreferenced << 61)


def _winners(stories: Stories, max_chars: int, cutoff: int) -> tuple[Stories, int]:
    tickets = _tickets(stories)
    order = np.argsort(tickets, kind="stable")
    fitting = int(np.clip(np.searchsorted(np.cumsum(_sizes(stories)[order]), max_chars), 1, MAX_STORIES))
    return stories.take(np.sort(order[:fitting])), tickets[order[fitting]] if fitting < len(order) else cutoff
