"""Text as index terms. Both engines are given the terms ready-made, so they match exactly alike.

Each Han character is a term, and a query asks for characters that follow each other. That needs no segmenter
and finds any name, and it is indexed four times as fast as pairs of characters are. A word of an alphabet
gives two terms: itself, for phrases, and its stem with a star, for any inflection.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from sdsum.search.numerals import needs_written, spellings
from sdsum_core.arrays import Ints
from sdsum_core.text.folding import decoded, encoded
from sdsum_core.text.script import UNSPACED

# Raise this whenever the same text gives other terms, so that every index is filled again.
VERSION = 2
STEM_MARK = "*"
# The term for the end of a sentence, and for any mark but a space that follows a Han character, or that parts
# a number from a Han character or from another number.
BREAK = "|"
SEPARATOR = "\x1e"  # in a text, this makes a BREAK in any script
SPACES = " \t\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"  # copied text often holds the invisible ones

_CHARACTERS = UNSPACED + "〇-〇"
WORD = re.compile(rf"[^\W\d_{_CHARACTERS}]+")
_NOTHING = "\x01"  # fills a place until it is taken out
_LONGEST_WORD = 64  # OpenSearch would cut a term of over 255 characters in two

_without_accents = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.ascii_fold()).build().analyze
_stemmed = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build().analyze

_MARK, _SPACE, _CHARACTER, _SIGN, _DIGIT, _LETTER = range(6)
_KINDS = np.full(0x110000, _MARK, np.uint8)
_KINDS[:0x10000][np.strings.isalnum(np.arange(0x10000, dtype=np.uint32).view("U1"))] = _LETTER
for _first, _last in re.findall("(.)-(.)", _CHARACTERS):
    _KINDS[ord(_first) : ord(_last) + 1] = _CHARACTER
for _kind, _members in ((_SPACE, SPACES), (_MARK, "・"), (_SIGN, "%\n"), (_DIGIT, "0123456789")):
    _KINDS[encoded(_members)] = _kind


def is_character(term: str) -> bool:
    """Return whether a term is one character of a script that is written without spaces."""
    return len(term) == 1 and bool(_KINDS[ord(term)] == _CHARACTER)


def can_break(first: str, second: str) -> bool:
    """Return whether a mark between these terms makes a BREAK."""
    return is_character(first) or (first[:1].isdecimal() and (is_character(second) or second[0].isdecimal()))


@lru_cache(maxsize=10_000)
def word_terms(word: str) -> tuple[str, str]:
    """Return a word without its accents, and its marked stem."""
    (plain,) = _without_accents(word[:_LONGEST_WORD])
    return plain, _stemmed(plain)[0] + STEM_MARK


def terms_of(lines: Sequence[str]) -> list[str]:
    """Return the terms of each folded text, with one or more spaces between them."""
    codes = encoded("\n".join(["", *lines, ""]))
    kinds = _KINDS.take(codes)
    points = np.flatnonzero(codes == ord("."))
    kinds[points[(kinds[points - 1] == _DIGIT) & (kinds[points + 1] == _DIGIT)]] = _DIGIT
    codes, before, kinds = codes[1:], kinds[:-1], kinds[1:]

    # A space goes before each character, except within a word or a number.
    spaced = np.empty((len(codes), 2), np.uint32)
    spaced[:, 0], spaced[:, 1] = ord(" "), codes
    spaced[np.flatnonzero(kinds <= _SPACE), 1] = ord(" ")
    spaced[_breaks(codes, kinds, before), 1] = ord(BREAK)
    spaced[np.flatnonzero((kinds == before) & (kinds >= _DIGIT)), 0] = ord(_NOTHING)
    text = decoded(spaced.ravel())

    edges = np.flatnonzero((kinds == _LETTER) != (before == _LETTER))  # where words begin and end, in turn
    pieces = [text[start:end] for start, end in pairwise([0, *(2 * edges).tolist(), len(text)])]
    pieces[1::2] = map(_spaced_terms, pieces[1::2])
    return "".join(pieces).replace(_NOTHING, "").split("\n")[:-1]


def _breaks(codes: Ints, kinds: Ints, before: Ints) -> Ints:
    """Return the places of the marks that make a BREAK."""
    marks = np.flatnonzero(kinds == _MARK)
    resumes = np.flatnonzero((kinds > _SPACE) & (before <= _SPACE))
    after, before = kinds[resumes[np.searchsorted(resumes, marks)]], before[marks]
    ends_number = (before == _DIGIT) & ((after == _CHARACTER) | (after == _DIGIT))
    return marks[(before == _CHARACTER) | ends_number | (codes[marks] == ord(SEPARATOR))]


@lru_cache(maxsize=200_000)
def _spaced_terms(spaced_word: str) -> str:
    return " " + " ".join(word_terms(spaced_word[1::2]))


def sentence_terms(sentences: Sequence[str]) -> list[str]:
    """Return the terms of each sentence with its numbers in digits and, where needed, as written too."""
    return terms_of(
        [
            f"{digits}{SEPARATOR}{written}" if needs_written(written, lone, digits) else digits
            for written, lone, digits in spellings(sentences)
        ]
    )
