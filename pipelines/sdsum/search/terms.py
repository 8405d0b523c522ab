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

from sdsum_core.text.folding import Folded, decoded, encoded, fold_all
from sdsum_core.text.numbers import with_digits
from sdsum_core.text.script import UNSPACED

# Raise this whenever the same text gives other terms, so that every index is filled again.
VERSION = 1
STEM_MARK = "*"
BREAK = "|"  # the term for the end of a sentence, and for any mark but a space after a Han character
SEPARATOR = "\x1e"  # in a text, this makes a BREAK in any script

_CHARACTERS = UNSPACED + "〇-〇"
WORD = re.compile(rf"[^\W\d_{_CHARACTERS}]+")
_LONGEST_WORD = 64  # OpenSearch would cut a term of over 255 characters in two
_NUMERALS = "零〇一二两三四五六七八九十"
_NUMERAL_IN_NUMBER = re.compile(rf"[{_NUMERALS}](?:[{_NUMERALS}0-9点]|(?<=[0-9].))")

_without_accents = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.ascii_fold()).build().analyze
_stemmed = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build().analyze

_MARK, _SPACE, _CHARACTER, _SIGN, _DIGIT, _LETTER = range(6)
_KINDS = np.full(0x110000, _MARK, np.uint8)
_KINDS[:0x10000][np.strings.isalnum(np.arange(0x10000, dtype=np.uint32).view("U1"))] = _LETTER
for _first, _last in re.findall("(.)-(.)", _CHARACTERS):
    _KINDS[ord(_first) : ord(_last) + 1] = _CHARACTER
for _kind, _members in ((_SPACE, " "), (_MARK, "・"), (_SIGN, "%\n"), (_DIGIT, "0123456789")):
    _KINDS[encoded(_members)] = _kind


def both_forms(texts: Sequence[str]) -> tuple[Folded, Folded]:
    """Return the texts in one width, case and script: as they are, and with every number in plain digits."""
    written = fold_all(texts)
    return written, with_digits(written, every=True)


def lines_of(folded: Folded) -> list[str]:
    return folded.string.split("\n")[:-1]


def is_character(term: str) -> bool:
    """Return whether a term is one character of a script that is written without spaces."""
    return len(term) == 1 and bool(_KINDS[ord(term)] == _CHARACTER)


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
    spaced = np.full((len(codes), 2), ord(" "), np.uint32)
    np.copyto(spaced[:, 1], codes, where=kinds > _SPACE)
    breaks = ((kinds == _MARK) & (before == _CHARACTER)) | (codes == ord(SEPARATOR))
    spaced[np.flatnonzero(breaks), 1] = ord(BREAK)
    within = np.flatnonzero((kinds == before) & (kinds >= _DIGIT))
    text = decoded(np.delete(spaced.ravel(), 2 * within))

    edges = np.flatnonzero((kinds == _LETTER) != (before == _LETTER))  # where words begin and end, in turn
    cuts = (2 * edges - np.searchsorted(within, edges)).tolist()
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
    pieces[1::2] = map(_spaced_terms, pieces[1::2])
    return "".join(pieces).split("\n")[:-1]


@lru_cache(maxsize=200_000)
def _spaced_terms(spaced_word: str) -> str:
    return " " + " ".join(word_terms(spaced_word.lstrip()))


def sentence_terms(sentences: Sequence[str]) -> list[str]:
    """Return the terms of each sentence with its numbers in digits and, where needed, as written too.

    A query is looked for in both forms. So a lone numeral needs only its digit, but the digits of a longer
    number would hide the words that run into it, such as the 唯一 of 唯一一个 and the 万人 of 5万人.
    """
    pairs = zip(*map(lines_of, both_forms(sentences)), strict=True)
    return terms_of(
        [digits if _is_enough(digits, line) else f"{digits}{SEPARATOR}{line}" for line, digits in pairs]
    )


def _is_enough(digits: str, written: str) -> bool:
    return digits == written or (len(digits) == len(written) and not _NUMERAL_IN_NUMBER.search(written))
