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
    """Return the stories with the lowest hashes that fit in `max_chars`, those with references first."""
    held: list[Stories] = []
    cutoff, chars, archive_size = np.iinfo(np.int64).max, 0, 0
    for stories in archive:
        archive_size += len(stories)
        held.append(stories.take(np.flatnonzero(_priorities(stories) < cutoff)))
        chars += int(_sizes(held[-1]).sum())
        if chars > 1.25 * max_chars:
            kept, cutoff = _lowest(Stories.joined(held), max_chars, cutoff)
            held, chars = [kept], int(_sizes(kept).sum())
    if not archive_size:
        raise UsageError("there are no stories to train on")
    kept, _ = _lowest(Stories.joined(held), max_chars, cutoff)
    return Sample(kept.take(sorted(range(len(kept)), key=kept.keys.__getitem__)), archive_size)


def _sizes(stories: Stories) -> Ints:
    """Return each story's size in Chinese characters, or in what takes as much memory.

    That is three characters of plain English. Each sentence and story takes some more.
    """
    sizes = np.array([len(text) // 3 if text.isascii() else len(text) for text in stories.texts], np.int64)
    return sums(sizes + 5, stories.starts).astype(np.int64) + 10


def _priorities(stories: Stories) -> Ints:
    bounds = stories.starts.tolist()
    names = (key or "".join(stories.texts[bounds[s] : bounds[s + 1]]) for s, key in enumerate(stories.keys))
    digests = b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    unreferenced = np.array([not references for references in stories.references], np.int64)
    return (np.frombuffer(digests, "<u8") >> np.uint64(3)).astype(np.int64) + (unreferenced << 61)


def _lowest(stories: Stories, max_chars: int, cutoff: int) -> tuple[Stories, int]:
    priorities = _priorities(stories)
    order = np.argsort(priorities, kind="stable")
    fitting = int(np.clip(np.searchsorted(np.cumsum(_sizes(stories)[order]), max_chars), 1, MAX_STORIES))
    return stories.take(np.sort(order[:fitting])), priorities[order[fitting]] if fitting < len(
        order
    ) else cutoff
