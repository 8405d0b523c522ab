"""Tells how much of their speech two transcripts share."""

import functools
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sdsum.ingest.records import Record
from sdsum.ingest.text import letters

SKETCH_SIZE = 16
# Shares of speech: what a correction leaves, and what another recogniser of the same audio does.
SAME_SPEECH, SIMILAR = 0.8, 0.55

_SHINGLE_BYTES = 12  # 4 Han characters, or 2 to 3 English words
MOST_CHARS = 500_000  # from the start; about ten hours of English
# Sketches are stored, so these stay the same: odd multiples of the golden ratio, one for each hash.
_MULTIPLIERS = np.arange(1, 2 * SKETCH_SIZE, 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
_SAME_TIMES = 0.6


class Likeness(NamedTuple):
    most: float  # the share of one's speech that the other has too: the greater of the two shares
    least: float
    same_times: bool | None  # None where either has no times


class Fingerprint:
    """A transcript's letters and the starts of its sentences, which recutting leaves as they are."""

    def __init__(self, texts: Iterable[str], starts: Iterable[float] = ()) -> None:
        self.letters = letters("".join(texts)[:MOST_CHARS])
        self._starts = {round(start, 2) for start in starts}

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        texts, starts, size = [], [], 0
        for record in records:
            texts.append(record["text"])
            if record["text"] and record["start_s"] is not None:
                starts.append(record["start_s"])
            if (size := size + len(record["text"]) + 1) > MOST_CHARS:
                break
        return cls(texts, starts)

    @functools.cached_property
    def sketch(self) -> bytes:
        """Its MinHash: two sketches agree in about the share of places that their texts have in common."""
        least = np.array([(self._shingles * multiplier).min() for multiplier in _MULTIPLIERS])
        return (least >> np.uint64(16)).astype("<u2").tobytes()

    def likeness(self, other: Fingerprint) -> Likeness:
        same_times = None
        if fewer := min(len(self._starts), len(other._starts)):
            same_times = len(self._starts & other._starts) >= _SAME_TIMES * fewer
        if not (self.letters and other.letters):
            return Likeness(0, 0, same_times)
        shares = self.share_in(other), other.share_in(self)
        return Likeness(max(shares), min(shares), same_times)

    def share_in(self, other: Fingerprint) -> float:
        """Return the share of its letters that lie in a run which the other has too."""
        known = np.sort(other._shingles)
        shared = known[np.searchsorted(known, self._shingles) % len(known)] == self._shingles
        return float(np.mean(np.convolve(shared, np.ones(_SHINGLE_BYTES, bool))))

    @functools.cached_property
    def _shingles(self) -> NDArray[np.uint64]:
        """A hash of every run of `_SHINGLE_BYTES`, made from two overlapping 8-byte numbers."""
        data = self.letters.encode(errors="surrogatepass").ljust(_SHINGLE_BYTES)
        eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
        mixed = eights[:-4] * _MULTIPLIERS[0] + eights[4:].byteswap() * _MULTIPLIERS[1]
        return mixed ^ (mixed >> np.uint64(32))
