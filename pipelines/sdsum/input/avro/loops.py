"""The compiled loop that walks Avro records. It is imported on first use, since numba is slow to import."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sdsum.input.avro.nodes import BYTES, FIXED, FLOAT, ITEMS, NUMBER, RECORD, UNION
from sdsum_core.arrays import Ints
from sdsum_core.compiled import compiled


@compiled
def walk_records(
    data: NDArray[np.uint8],
    records: int,
    nodes: Ints,
    links: Ints,
    stack: Ints,
    values: Ints,
    at: Ints,
    room: Ints,
) -> bool:
    """Write the numbers that node `n` reads to `values[at[n]:room[n]]`. Return False for corrupt records.

    `at` moves on even past `room`, which tells the caller how much was needed. Node 1 is the record, and
    node 0 a number that nobody wants. `data` ends with 16 spare bytes.
    """
    end = len(data) - 16
    position = 0
    steps = 64 * len(data)  # values of no bytes, such as an array of nulls, must not go on for ever
    stack[0, 0] = 1
    stack[0, 1] = records
    top = 0 if records > 0 else -1
    while top >= 0:
        node = stack[top, 0]
        stack[top, 1] -= 1
        if stack[top, 1] == 0:
            top -= 1
        kind, first, count = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        steps -= 1
        if steps < 0 or top + count + 3 >= len(stack):
            return False
        if kind == RECORD:
            for link in range(first + count - 1, first - 1, -1):
                top += 1
                stack[top, 0] = links[link]
                stack[top, 1] = 1
            continue

        value: Any = 0
        if kind == FIXED:
            value = first
        elif kind == FLOAT:
            if first > end - position:
                return False
            for byte in range(first):
                value |= np.int64(data[position + byte]) << (8 * byte)
            position += first
        else:
            for shift in range(0, 70, 7):
                value |= np.int64(data[position] & 0x7F) << shift
                position += 1
                if data[position - 1] < 0x80:
                    break
            value = ((value >> 1) & 0x7FFFFFFFFFFFFFFF) ^ -(value & 1)
            if position > end:
                return False

        if kind in (BYTES, FIXED):
            if value < 0 or value > end - position:
                return False
            if at[node] < room[node]:
                values[at[node]] = position
            at[node] += 1
            position += value
            value = position
        elif kind == UNION:
            if value < 0 or value >= count:
                return False
            branch = links[first + value]
            if nodes[branch, 0] != RECORD or nodes[branch, 2] > 0:  # a null needs no step
                top += 1
                stack[top, 0] = branch
                stack[top, 1] = 1
        elif kind == ITEMS and value != 0:
            if value > end or value < -end:
                return False
            stack[top + 1, 0] = node
            stack[top + 1, 1] = 1
            stack[top + 2, 0] = links[first]
            stack[top + 2, 1] = value if value > 0 else -value
            top += 2
            if value < 0:  # the block's size in bytes comes first
                top += 1
                stack[top, 0] = NUMBER
                stack[top, 1] = 1
        if at[node] < room[node]:
            values[at[node]] = value
        at[node] += 1
    return position == end
