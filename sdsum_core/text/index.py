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
        self._known = np.append(sorted_short_keys.astype(np.uint32), np.full(3, 2**32 - 1, np.uint32))
        sizes = np.bincount(sorted_short_keys >> (32 - _BUCKET_BITS), minlength=1 << _BUCKET_BITS)
        self._buckets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)

    def rows(self, keys: Ints) -> Ints:
        """Return each key's row in the table, or -1."""
        return _rows(self._known, self._buckets, keys)


@compiled
def _rows(known: Ints, buckets: Ints, keys: Ints) -> Ints:
    rows = np.empty(len(keys), np.int64)
    for at in range(len(keys)):  # a pass of its own, so that the processor fetches many buckets at once
        rows[at] = buckets[keys[at] >> np.uint64(64 - _BUCKET_BITS)]
    for at in range(len(keys)):
        short, row = keys[at] >> np.uint64(32), rows[at]
        # Most buckets hold under three keys, and steps that need no branch are the fastest.
        row += (known[row] < short) + (known[row + 1] < short) + (known[row + 2] < short)
        while known[row] < short:
            row += 1
        rows[at] = row if (known[row] == short) & (row < len(known) - 3) else -1
    return rows
