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
    """A story is known by its text under any name, and by its name and reference under any transcription."""

    fingerprints: Ints  # sorted

    @classmethod
    def of(cls, batches: list[Batch]) -> Self:
        prints = np.concatenate([_fingerprints(batch).ravel() for batch in batches])
        return cls(np.unique(prints[prints != 0]))

    def __or__(self, other: Seen) -> Seen:
        return Seen(np.union1d(self.fingerprints, other.fingerprints))

    def holds(self, batch: Batch) -> Bools:
        text, name = self._known(batch)
        return text | name

    def holds_as_is(self, batch: Batch) -> Bools:
        """With the very same text and reference."""
        text, name = self._known(batch)
        return text & name

    def _known(self, batch: Batch) -> Bools:
        prints = _fingerprints(batch)
        if not len(self.fingerprints):
            return np.zeros(prints.shape, bool)
        return self.fingerprints.take(np.searchsorted(self.fingerprints, prints), mode="clip") == prints


def _fingerprints(batch: Batch) -> Ints:
    """Two for each story; 0 where it has no text, or no name and reference."""
    named = [
        hashlib.blake2b(f"{key}\n{min(r.text for r in references)}".encode(), digest_size=8).digest()
        if key and references
        else bytes(8)
        for key, references in zip(batch.stories.keys, batch.stories.references, strict=True)
    ]
    texts = sequence_keys(batch.units.keys, batch.units.starts[batch.starts])
    return np.stack([texts, np.frombuffer(b"".join(named), "<u8")])
