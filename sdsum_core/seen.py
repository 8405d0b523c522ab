"""Which stories a model was trained on, so that they are never passed off as a test."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Ints
from sdsum_core.batch import Batch
from sdsum_core.text.tokens import sequence_keys


@dataclass(frozen=True)
class Seen:
    """Hashes of a model's training stories.

    Each has two: of its text, to know it when renamed; and of its name and reference, to know it when
    transcribed again.
    """

    fingerprints: Ints  # sorted

    @classmethod
    def of(cls, batches: list[Batch]) -> Self:
        prints = np.concatenate([_fingerprints(batch).ravel() for batch in batches])
        return cls(np.unique(prints[prints != 0]))

    def __or__(self, other: Seen) -> Seen:
        return Seen(np.union1d(self.fingerprints, other.fingerprints))

    def holds(self, batch: Batch) -> Bools:
        """Return which stories were trained on, by either hash."""
        text, name = self._known(batch)
        return text | name

    def holds_as_is(self, batch: Batch) -> Bools:
        """Return which stories were trained on with the very same text, name and reference."""
        text, name = self._known(batch)
        return text & name

    def _known(self, batch: Batch) -> Bools:
        prints = _fingerprints(batch)
        if not len(self.fingerprints):
            return np.zeros(prints.shape, bool)
        return self.fingerprints.take(np.searchsorted(self.fingerprints, prints), mode="clip") == prints


def _fingerprints(batch: Batch) -> Ints:
    """Return a row of text hashes and a row of name hashes, with 0 where a story lacks what is hashed."""
    named = [
        hashlib.blake2b(f"{key}\n{min(r.text for r in references)}".encode(), digest_size=8).digest()
        if key and references
        else bytes(8)
        for key, references in zip(batch.stories.keys, batch.stories.references, strict=True)
    ]
    texts = sequence_keys(batch.spoken_units.keys, batch.spoken_units.starts[batch.starts])
    return np.stack([texts, np.frombuffer(b"".join(named), "<u8")])
