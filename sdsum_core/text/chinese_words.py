"""Cutting Chinese into words as jieba does, with jieba's own dictionary and hidden Markov model.

Segmenting is the largest cost of a summary. The libraries return a string for each word, and these loops
only mark where words go on, which is several times as fast. Tests compare the two.
"""

import importlib.util
import pickle
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.compiled import compiled
from sdsum_core.text.folding import encoded
from sdsum_core.text.script import COMMON_HAN

_SLOT_BITS, _FILTER_BITS = 20, 23
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_HAN, _CODES = COMMON_HAN.start, COMMON_HAN.stop
_STATES = "BEMS"  # a character begins a word, ends one, is in its middle, or is a single one
_B, _E, _M, _S = range(4)
_NEVER = -3.14e100  # jieba's logarithm of 0


class Tables(NamedTuple):
    """The dictionary is a hash table of its words and their prefixes. All weights are logarithms."""

    singles: Floats  # by code point
    filter: Ints  # a bit for each hash, small enough to stay in the processor's cache
    checks: Ints  # by slot; 0 where it is empty
    weights: Floats  # by slot; 0 for a prefix that is no word
    first_states: Floats
    transitions: Floats
    emissions: Floats  # by code point and state


def within_words(codes: Ints) -> Bools:
    """Return whether each character is in one word with the one before. The text ends in a newline."""
    continues = np.zeros(len(codes), bool)
    _cut(codes, _tables(), np.zeros(len(codes) + 1), np.empty(len(codes), np.uint8), continues)
    return continues


@cache
def _tables() -> Tables:
    package = importlib.util.find_spec("jieba")  # importing it would take a second
    assert package and package.origin
    folder = Path(package.origin).parent

    def stored(name: str) -> Any:
        return pickle.loads((folder / f"finalseg/prob_{name}.p").read_bytes())

    first, transitions, emitted = stored("start"), stored("trans"), stored("emit")
    emissions = np.full((_CODES, 4), _NEVER)
    for column, state in enumerate(_STATES):
        codes = encoded("".join(emitted[state]))
        emissions[codes[codes < _CODES], column] = np.array(list(emitted[state].values()))[codes < _CODES]
    slots = np.zeros((1 << _SLOT_BITS, 2), np.uint32)  # a check and its weight share a cache line
    tables = Tables(
        np.zeros(_CODES + 1, np.float32),
        np.zeros(1 << _FILTER_BITS - 3, np.uint8),
        slots[:, 0],
        slots[:, 1].view(np.float32),
        np.array([first[state] for state in _STATES]),
        np.array([[transitions[old].get(new, _NEVER) for new in _STATES] for old in _STATES]),
        emissions,
    )
    total = _read_dictionary(encoded((folder / "dict.txt").read_text(encoding="utf-8")), tables)
    tables.singles[:] = np.log(np.maximum(tables.singles, 1) / total)
    words = np.flatnonzero(tables.weights)
    tables.weights[words] = np.log(tables.weights[words] / total)
    return tables


@compiled
def _extended(key: np.uint64, code: int) -> np.uint64:
    return ((key ^ (key >> np.uint64(29))) + np.uint64(code)) * _MIXER


@compiled
def _slot(checks: Ints, key: np.uint64) -> int:
    """Return the slot that holds this key, or the empty one that would."""
    slot = np.int64(key >> np.uint64(64 - _SLOT_BITS))
    while checks[slot] != 0 and checks[slot] != _check(key):
        slot = (slot + 1) % (1 << _SLOT_BITS)
    return int(slot)


@compiled
def _check(key: np.uint64) -> np.uint32:
    return np.uint32(key >> np.uint64(12)) | np.uint32(1)


@compiled
def _read_dictionary(codes: Ints, tables: Tables) -> int:
    """Enter the count of each word, from lines of a word, a count and a tag. Return the total."""
    at = total = 0
    while at < len(codes):
        begin, key, slot, count = at, _extended(_MIXER, codes[at]), 0, 0
        at += 1
        while codes[at] != 32:
            key = _extended(key, codes[at])
            slot, bit = _slot(tables.checks, key), np.int64(key >> np.uint64(64 - _FILTER_BITS))
            tables.checks[slot] = _check(key)
            tables.filter[bit >> 3] |= 1 << (bit & 7)
            at += 1
        is_single = at == begin + 1
        while codes[at := at + 1] != 32:
            count = 10 * count + codes[at] - 48
        if not is_single:
            tables.weights[slot] = count
        elif codes[begin] < _CODES:
            tables.singles[codes[begin]] = count
        while at < len(codes) and codes[at - 1] != 10:
            at += 1
        total += count
    return total


@compiled
def _cut(codes: Ints, tables: Tables, best: Floats, sizes: Ints, continues: Bools) -> None:
    singles, bits, checks, weights, first_states, transitions, emissions = tables
    # From the end backwards: the likeliest words from each place on, and the size of the first of them.
    for at in range(len(codes) - 2, -1, -1):
        size, score = 1, singles[min(codes[at], _CODES)] + best[at + 1]
        key, end = _extended(_MIXER, codes[at]), at + 1
        while end < len(codes):
            key, end = _extended(key, codes[end]), end + 1
            bit = np.int64(key >> np.uint64(64 - _FILTER_BITS))
            if not bits[bit >> 3] >> (bit & 7) & 1:
                break
            slot = _slot(checks, key)
            if checks[slot] == 0:
                break
            if weights[slot] != 0 and weights[slot] + best[end] >= score:
                size, score = end - at, weights[slot] + best[end]
        best[at], sizes[at] = 0.0 if codes[at] == 10 else score, size

    at = 0
    while at < len(codes) - 1:
        end, key = at, _MIXER
        while _FIRST_HAN <= codes[end] < _CODES and sizes[end] == 1:
            key, end = _extended(key, codes[end]), end + 1
        if end == at:
            end = at + sizes[at]
            for place in range(at + 1, end):
                continues[place] = True
        # A run that is itself a word was cut on purpose, unless digits or letters beside it lengthen it.
        elif end > at + 1 and (
            weights[_slot(checks, key)] == 0 or _is_alnum(codes[at - 1]) or _is_alnum(codes[end])
        ):
            _guess(codes, at, end, first_states, transitions, emissions, sizes, continues)
        at = end


@compiled
def _is_alnum(code: int) -> bool:
    return 48 <= code <= 57 or 97 <= code <= 122


@compiled
def _guess(
    codes: Ints,
    begin: int,
    end: int,
    first: Floats,
    steps: Floats,
    emits: Floats,
    came: Ints,
    continues: Bools,
) -> None:
    """Find unknown words in a run of single characters, by Viterbi. `came` takes a bit for each state."""
    own = emits[codes[begin]]
    b, e, m, s = first[_B] + own[_B], first[_E] + own[_E], first[_M] + own[_M], first[_S] + own[_S]
    for at in range(begin + 1, end):
        own = emits[codes[at]]
        # Each state can follow only two others.
        eb, sb = e + steps[_E, _B] + own[_B], s + steps[_S, _B] + own[_B]
        be, me = b + steps[_B, _E] + own[_E], m + steps[_M, _E] + own[_E]
        bm, mm = b + steps[_B, _M] + own[_M], m + steps[_M, _M] + own[_M]
        es, ss = e + steps[_E, _S] + own[_S], s + steps[_S, _S] + own[_S]
        came[at] = (sb >= eb) << _B | (me >= be) << _E | (mm >= bm) << _M | (ss >= es) << _S
        b, e, m, s = max(eb, sb), max(be, me), max(bm, mm), max(es, ss)
    state = _S if s >= e else _E
    for at in range(end - 1, begin, -1):
        continues[at], second = state in (_E, _M), came[at] >> state & 1
        state = (_M if second else _B) if continues[at] else (_S if second else _E)
