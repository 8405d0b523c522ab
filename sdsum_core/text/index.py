"""Finding tokens in a model's tables."""

import numpy as np

from sdsum_core.arrays import Ints, offsets
from sdsum_core.compiled import compiled


def short_keys(keys: Ints) -> Ints:
    """Return the upper halves, which tables keep. Among 100,000, 1 other key in 43,000 finds a match."""
    return (keys >> np.uint64(32)).astype(np.uint32)


class KeyIndex:
    def __init__(self, sorted_short_keys: Ints) -> None:
        self._known = np.append(sorted_short_keys.astype(np.uint32), np.full(3, 2**32 - 1, np.uint32))
        self._bits = max(len(sorted_short_keys), 1).bit_length()  # for at least a bucket a key
        sizes = np.bincount(sorted_short_keys >> (32 - self._bits), minlength=1 << self._bits)
        self._buckets = offsets(sizes).astype(np.uint32)

    def rows(self, keys: Ints) -> Ints:
        """Return each key's row in the table, or -1."""
        return _rows(self._known, self._buckets, self._bits, keys)


@compiled
def _rows(known: Ints, buckets: Ints, bits: int, keys: Ints) -> Ints:
    # Passes of their own, with no branches, so that the processor fetches for many keys at once.
    rows, one, two = np.empty(len(keys), np.int64), np.uint64(1), np.uint64(2)
    for at in range(len(keys)):
        rows[at] = buckets[keys[at] >> np.uint64(64 - bits)]
    for at in range(len(keys)):
        short, first = keys[at] >> np.uint64(32), np.uint64(rows[at])
        rows[at] += (known[first] < short) + (known[first + one] < short) + (known[first + two] < short)
    for at in range(len(keys)):
        short, row = keys[at] >> np.uint64(32), np.uint64(rows[at])
        while known[row] < short:  # few buckets hold over three keys
            row += one
        rows[at] = (np.int64(row) + 1) * ((known[row] == short) & (np.int64(row) < len(known) - 3)) - 1
    return rows
