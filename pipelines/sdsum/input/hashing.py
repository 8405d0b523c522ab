"""64-bit hashes of Arrow values. Datasets store some of them, so they must never change."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]


def mixed(hashes: Hashes) -> Hashes:
    """Return the hashes through SplitMix64's finaliser, in which each bit sways all the others."""
    hashes = (hashes ^ (hashes >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    hashes = (hashes ^ (hashes >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return hashes ^ (hashes >> np.uint64(31))


def hash_rows(columns: list[pa.Array]) -> Hashes:
    """Return for each row the sum of a hash of each value with its column's number. A null adds nothing."""
    total = np.zeros(len(columns[0]), np.uint64)
    for number, column in enumerate(columns, 1):
        if column.null_count < len(column):
            hashes = mixed(_hash_values(column) + np.uint64(number * 0x9E3779B97F4A7C15 % 2**64))
            total += (
                hashes * column.is_valid().to_numpy(zero_copy_only=False) if column.null_count else hashes
            )
    return total


def _hash_values(column: pa.Array) -> Hashes:
    """Return a hash of each value. That of a null is arbitrary, and the caller drops it."""
    if pa.types.is_struct(column.type):
        return hash_rows(column.flatten())
    if pa.types.is_list(column.type):
        running = np.append(np.uint64(0), np.cumsum(hash_rows([column.values])))
        return np.diff(running[column.offsets.to_numpy()])
    if pa.types.is_boolean(column.type):
        column = column.cast(pa.uint8())
    first, buffers = column.offset, column.buffers()
    if not pa.types.is_string(column.type):
        return np.frombuffer(buffers[1], f"u{column.type.byte_width}", first + len(column))[first:].astype(
            np.uint64
        )

    from sdsum.input.hash_loop import hash_strings

    starts = np.frombuffer(buffers[1], np.int32, first + len(column) + 1)[first:].astype(np.int64)
    data, hashes = np.frombuffer(buffers[2] or b"", np.uint8), np.empty(len(column), np.uint64)
    data.flags.writeable = False  # one signature to compile, wherever the buffer came from
    hash_strings(data, starts, hashes)
    return hashes
