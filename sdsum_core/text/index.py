"""Finding tokens in a model's tables."""

import numpy as np

from sdsum_core.arrays import Ints
from sdsum_core.compiled import compiled

_BUCKET_BITS = 18


def short_keys(keys: Ints) -> Ints:
    """Return the upper halves, which tables keep. Among 100,000, 1 other key in 43,000 finds a match."""
    return (keys >> np.uint64(32)).astype(np.uint32)


class KeyIndex:
    def __init__(self, sorted_short_keys: Ints) -> None:
        self._known = sorted_short_keys
        sizes = np.bincount(sorted_short_keys >> (32 - _BUCKET_BITS), minlength=1 << _BUCKET_BITS)
        self._buckets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)

    def rows(self, keys: Ints) -> Ints:
        """Return each key's row in the table, or -1."""
        return _rows(self._known, self._buckets, keys)


@compiled
def _rows(known: Ints, buckets: Ints, keys: Ints) -> Ints:
    rows = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        short, bucket = keys[at] >> np.uint64(32), keys[at] >> np.uint64(64 - _BUCKET_BITS)
        found = -1
        for row in range(buckets[bucket], buckets[bucket + np.uint64(1)]):
            found = row if known[row] == short else found
        rows[at] = found
    return rows
