"""What each row was made from: enough to tell, without its input, how a new story relates to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sdsum.input.hashing import hash_rows


class Provenance(NamedTuple):
    revision: int
    incomplete: bool
    fingerprint: bytes  # 4 bytes a sentence, hashed from its index and text; zeros where that is unknown
    files: tuple[str, ...]
    settings: str  # RowSettings.text
    channel: str | None = None
    details: int | None = None  # a hash of its times, speakers, confidences and features; None in format 1
    indexes: int | list[int] = 0  # the first sentence_index, or all of them if there are holes

    @property
    def sentences(self) -> set[int]:
        """The hashes of its sentences, each with its index."""
        return set(np.frombuffer(self.fingerprint, "<u4").tolist()) - {0}

    def is_part_of(self, other: Provenance) -> bool:
        if len(self.fingerprint) >= len(other.fingerprint):
            return False
        return self.sentences <= other.sentences or not other.sentences

    def shares_most_with(self, other: Provenance) -> bool:
        """Return whether more than half of the shorter story's sentences are in the other too."""
        ours, theirs = self.sentences, other.sentences
        return 2 * len(ours & theirs) > min(len(ours), len(theirs))

    def is_of_another_channel(self, channel: str | None) -> bool:
        return bool(self.channel and channel and self.channel != channel)

    def text_hashes(self) -> list[int]:
        """Return the hashes of its sentences' texts alone, which stay the same if a recording is cut anew."""
        hashes = np.frombuffer(self.fingerprint, "<u4")
        if not hashes.any():
            return []
        indexes = np.arange(len(hashes)) + self.indexes if isinstance(self.indexes, int) else self.indexes
        # A fingerprint is the sum of a hash of the index and a hash of the text.
        return (hashes - hash_rows([pa.array(indexes, pa.int32())]).astype("<u4")).tolist()


def text_hashes(texts: Sequence[str] | pa.Array) -> list[int]:
    """Return what `Provenance.text_hashes` would for sentences with these texts."""
    column = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string())
    return hash_rows([pa.nulls(len(column), pa.int32()), column]).astype("<u4").tolist()
