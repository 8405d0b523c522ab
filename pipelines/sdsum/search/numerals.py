"""The spellings under which a text's numbers are indexed and looked for.

A Han numeral may be a number (三家), part of one (一百五十) or part of a word (三星, 唯一), and a query may
begin or end anywhere in it. So a text has three spellings:

    written     两家在一百五十个三星店
    lone        兩家在一百五十个3星店     each numeral that touches no other is a digit
    digits      兩家在150个3星店          and so is every other number

二 and 两 are both 2, but 二手 is not 两手. Alone, they become 弍 and 兩, which folded text has no use for.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple, Self

import numpy as np

from sdsum_core.text.folding import Folded, encoded, fold_all
from sdsum_core.text.numbers import with_digits

LONE_TERMS = dict(zip("零〇一二两三四五六七八九", "001弍兩3456789", strict=True))
TWOS = {"2": "2弍兩", "弍": "弍2", "兩": "兩2"}  # the terms that each one finds
_MOST_MIXES = 9  # enough for a phrase with two of them

_NUMERAL = re.compile(f"[{''.join(LONE_TERMS)}]")
_LONE_CODES = np.zeros(0x110000, np.uint16)
_LONE_CODES[encoded("".join(LONE_TERMS))] = encoded("".join(LONE_TERMS.values()))
_IS_IN_NUMBERS = np.zeros(0x110000, bool)
_IS_IN_NUMBERS[encoded("".join(LONE_TERMS) + "十百千万亿点之.0123456789")] = True


class Spellings(NamedTuple):
    """Some texts in one width, case and script."""

    written: Folded
    lone: Folded
    digits: Folded

    @classmethod
    def of(cls, written: Folded) -> Self:
        codes = written.codes.copy()
        places = np.flatnonzero(_LONE_CODES.take(codes) > 0)
        places = places[~(_IS_IN_NUMBERS[codes[places - 1]] | _IS_IN_NUMBERS[codes[places + 1]])]
        codes[places] = _LONE_CODES[codes[places]]
        lone = written.with_codes(codes) if len(places) else written
        return cls(written, lone, with_digits(lone, every=True))


def spellings(texts: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each text as written, with its lone numerals in digits, and with all its numbers in digits."""
    written, lone, digits = map(lines_of, Spellings.of(fold_all(texts)))
    return zip(written, lone, digits, strict=True)


def lines_of(folded: Folded) -> list[str]:
    return folded.string.split("\n")[:-1]


def needs_written(written: str, lone: str, digits: str) -> bool:
    """Return whether an index of `digits` alone could miss a part of the text, such as the 万人 of 5万人.

    It misses nothing if only lone numerals changed and no other is left, since they are lone in any part too.
    """
    return digits != written and (digits != lone or bool(_NUMERAL.search(lone)))


def with_other_twos(terms: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Yield the terms, and then the same with their twos spelt otherwise."""
    return islice(product(*(TWOS.get(term) or [term] for term in terms)), _MOST_MIXES)
