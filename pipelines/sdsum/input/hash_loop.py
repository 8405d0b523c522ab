"""The compiled loop of `hashing`, apart from it because numba is slow to import."""

import numpy as np
from numpy.typing import NDArray

from sdsum_core.arrays import Ints
from sdsum_core.compiled import compiled


@compiled
def hash_strings(data: NDArray[np.uint8], starts: Ints, hashes: NDArray[np.uint64]) -> None:
    """Fill `hashes` with the FNV-1a hash of each string."""
    for row in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        for position in range(starts[row], starts[row + 1]):
            value = (value ^ np.uint64(data[np.uint64(position)])) * np.uint64(0x100000001B3)
        hashes[row] = value
