"""Folding, which makes text match whatever its width, case or script. Folded text is never published.

A model records which folding it was trained with, and keeps it:

1. NFKC, lower case, and OpenCC's `tw2s`.
2. NFKC, lower case, and one Simplified character for each that Taiwan or Hong Kong writes.
"""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import opencc

from sdsum_core.arrays import Bools, Ints, offsets
from sdsum_core.errors import UsageError
from sdsum_core.text.script import COMMON_HAN

FOLDING_NAMES = {1: "nfkc+lower+tw2s", 2: "nfkc+lower+tw-hk-table"}  # as ROUGE signatures spell them
FOLDING = max(FOLDING_NAMES)

# Where OpenCC goes by the phrase, or would change a Simplified character.
_CHARACTERS = dict(zip("么幺麽瞭藉甦彷揹钜鉅谘迳菓", "么么么了借苏仿背巨巨咨径果", strict=True))
# Spellings that differ in only some words, so that no table of characters can fold them.
PAIRS = dict(
    pair.split(">")
    for pair in "计画>计划 规画>规划 策画>策划 企画>企划 筹画>筹划 回覆>回复 反覆>反复 答覆>答复 批覆>批复 "
    "项炼>项链 锁炼>锁链 想像>想象 座标>坐标 家俱>家具 英哩>英里 海哩>海里 沈默>沉默 沈重>沉重".split()
)
_UNSEEN, _IRREGULAR = 0, 0x110000  # in the tables, beside code points


class Edits(NamedTuple):
    """The spans of a string that replace other text."""

    begins: Ints
    ends: Ints
    shifts: Ints  # how much longer the old string was before each of them, and at the end


@dataclass(frozen=True)
class Folded:
    """Many texts as one string, each on a line of its own."""

    codes: Ints  # the string's code points
    starts: Ints  # where each line begins
    source: str  # the same lines as they were written
    edits: tuple[Edits, ...] = ()

    @cached_property
    def string(self) -> str:
        return decoded(self.codes)

    def is_ascii(self) -> bool:
        return bool(self.codes.max(initial=0) < 0x80)

    def line(self, row: int) -> str:
        return self.span(self.starts[row], self.starts[row + 1] - 1)

    def span(self, begin: int, end: int) -> str:
        """Return `string[begin:end]`, without making all of the string."""
        return decoded(self.codes[begin:end])

    def source_spans(self, begins: Ints, ends: Ints, earlier: Folded | None = None) -> tuple[Ints, Ints]:
        """Return where these spans are in `source`, or in an `earlier` string that this one was made from.

        A span that cuts a replacement takes all of it.
        """
        for new_begins, new_ends, shifts in reversed(self.edits[len(earlier.edits) if earlier else 0 :]):
            after = np.searchsorted(new_ends, begins, side="right")
            begins = np.minimum(begins, np.append(new_begins, np.iinfo(np.int32).max)[after]) + shifts[after]
            before = np.searchsorted(new_begins, ends)
            ends = np.maximum(ends, np.append(0, new_ends)[before]) + shifts[before]
        return begins, ends

    def as_written(self, begins: Ints, ends: Ints) -> list[str]:
        """Return these spans of the folded string in the texts' own spelling."""
        source, (begins, ends) = self.source, self.source_spans(begins, ends)
        return [source[begin:end] for begin, end in zip(begins.tolist(), ends.tolist(), strict=True)]

    def with_codes(self, codes: Ints) -> Folded:
        """Return a copy in which characters were swapped one for one."""
        return Folded(codes, self.starts, self.source, self.edits)

    def with_replacements(self, replacements: Sequence[tuple[int, int, str]]) -> Folded:
        """Return a copy with new text for some spans, which ascend and leave the line ends as they are."""
        if not replacements:
            return self
        begins, ends, texts = zip(*replacements, strict=True)
        old_begins, old_ends, sizes = np.array([begins, ends, list(map(len, texts))])
        shifts = offsets(old_ends - old_begins - sizes)
        edits = Edits(old_begins - shifts[:-1], old_ends - shifts[1:], shifts)
        new, bounds = encoded("".join(texts)), pairwise(offsets(sizes).tolist())
        kept = [self.codes[begin:end] for begin, end in zip((0, *ends), (*begins, None), strict=True)]
        pairs = zip(kept, [new[begin:end] for begin, end in bounds], strict=False)
        return _folded(np.concatenate([*chain(*pairs), kept[-1]]), self.source, (*self.edits, edits))


def fold_all(texts: Sequence[str], folding: int = FOLDING) -> Folded:
    source = "\n".join([*texts, ""])
    codes = encoded(source)
    if np.count_nonzero(codes == ord("\n")) > len(texts):
        return fold_all([text.replace("\n", " ") for text in texts], folding)
    codes = _looked_up(codes, folding)
    irregular = np.flatnonzero(codes == _IRREGULAR)
    codes[irregular] = ord(" ")
    folded = _folded(codes, source, ())
    folded = folded.with_replacements(_irregular_runs(source, irregular, folding))
    if folded.is_ascii():
        return folded
    if folding == 1:
        return _folded(encoded(_converter("tw2s").convert(folded.string)), source, folded.edits)
    return with_pairs_replaced(folded, PAIRS)


def fold(text: str, folding: int = FOLDING) -> str:
    return fold_all([text], folding).string[:-1]


def with_pairs_replaced(folded: Folded, pairs: Mapping[str, str]) -> Folded:
    """Return a copy with each of these pairs of characters respelt. One character of each pair changes."""
    codes, changing = folded.codes, {old[old[0] == new[0]] for old, new in pairs.items()}
    places = np.add.outer(np.flatnonzero(is_one_of(codes, changing)), (-1, 0, 0, 1)).reshape(-1, 2)
    spellings = codes[places].view("U2").ravel().tolist()
    if not (found := [row for row, spelling in enumerate(spellings) if spelling in pairs]):
        return folded
    codes = codes.copy()
    codes[places[found].ravel()] = encoded("".join([pairs[spellings[row]] for row in found]))
    return folded.with_codes(codes)


def is_han(codes: Ints) -> Bools:
    return codes - np.uint32(COMMON_HAN.start) < len(COMMON_HAN)


def is_one_of(codes: Ints, characters: Iterable[str]) -> Bools:
    """Return which code points are among these few characters."""
    found = np.zeros(len(codes), bool)
    for character in characters:
        found |= codes == ord(character)
    return found


def encoded(string: str) -> Ints:
    """Return the string's code points."""
    # As a numpy string it is copied at once, where a codec would go character by character.
    return np.array([string], f"U{len(string) + 1}").view(np.uint32)[:-1]


def decoded(codes: Ints) -> str:
    return str(codes.view(f"U{len(codes)}").item()) if len(codes) else ""


def _folded(codes: Ints, source: str, edits: tuple[Edits, ...]) -> Folded:
    return Folded(codes, np.append(0, np.flatnonzero(codes == ord("\n")) + 1), source, edits)


@cache
def _converter(conversion: str) -> opencc.OpenCC:
    return opencc.OpenCC(conversion)


@cache
def _table(folding: int) -> Ints:
    """Return what each character folds to. It is filled in as characters are met."""
    return np.zeros(0x110000, np.uint32)


def _looked_up(codes: Ints, folding: int) -> Ints:
    table = _table(folding)
    found = table.take(codes, mode="clip")
    unseen = np.flatnonzero(found == _UNSEEN)
    for code in set(codes[unseen].tolist()):
        table[code] = _table_entry(chr(code), folding)
    found[unseen] = table[codes[unseen]]
    return found


def _table_entry(character: str, folding: int) -> int:
    if unicodedata.category(character) == "Cs":
        raise UsageError(f"a text holds {character!r}, which is half a character")
    plain = _normalised(character, folding)
    # Accents and Hangul letters combine with what is before them, and a final sigma has its own form.
    combines = unicodedata.category(plain[0])[0] == "M" or "\u1100" <= plain[0] <= "\u11ff"
    return _IRREGULAR if len(plain) > 1 or combines or character == "Σ" else ord(plain)


def _normalised(text: str, folding: int) -> str:
    text = unicodedata.normalize("NFKC", text.replace("\0", " "))  # OpenCC would stop at a NUL
    if folding == 1:
        return text.lower()
    return "".join(map(_simplified, text.replace("İ", "i").lower()))


@cache
def _simplified(character: str) -> str:
    if character < "\u2e80":
        return character
    for conversion in ("tw2s", "hk2s", "tw2s"):  # a few Hong Kong forms first become Taiwan's
        character = _converter(conversion).convert(character)
    return _CHARACTERS.get(character, character)


def _irregular_runs(source: str, places: Ints, folding: int) -> list[tuple[int, int, str]]:
    """Return replacements for the characters that a table cannot fold, each folded with its neighbours."""
    if not len(places):
        return []
    gaps = np.flatnonzero(np.diff(places) > 1)
    begins, ends = places[np.append(0, gaps + 1)].tolist(), (places[np.append(gaps, -1)] + 1).tolist()
    runs = []
    for begin, end in zip(begins, ends, strict=True):
        before, run, after = source[max(begin - 1, 0) : begin], source[begin:end], source[end]
        whole, head = _normalised(before + run + after, folding)[:-1], _normalised(before, folding)
        if whole.startswith(head):
            runs.append((begin, end, whole[len(head) :]))
        else:
            runs.append((begin - 1, end, whole))
    return runs
