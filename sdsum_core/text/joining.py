"""Joins words and sentences, with spaces only where their script has them."""

import re
from collections.abc import Iterable

from sdsum_core.text.script import UNSPACED, WIDE_MARKS

_UNSPACED = re.compile(f"[{UNSPACED}{WIDE_MARKS}]")
_CLOSING = frozenset(".,!?;:%)]}…”")
_CHINESE_STOP = re.compile(r"[。！？；，、：][”’」』）\"']*$")


def join_words(words: Iterable[str]) -> str:
    """Return the words as one text, with no space beside Chinese or before closing punctuation."""
    pieces: list[str] = []
    for word in filter(None, map(str.strip, words)):
        if pieces and needs_space(pieces[-1], word):
            pieces.append(" ")
        pieces.append(word)
    return "".join(pieces)


def needs_space(before: str, after: str) -> bool:
    return not (_UNSPACED.match(before[-1]) or _UNSPACED.match(after) or _CLOSING.issuperset(after))


def gap_after(sentence: str) -> str:
    """Return a space, or nothing if the sentence ends in a space or a Chinese mark."""
    return "" if sentence[-1:].isspace() or _CHINESE_STOP.search(sentence[-4:]) else " "


def join_sentences(sentences: list[str]) -> str:
    return "".join([sentence + gap_after(sentence) for sentence in sentences[:-1]] + sentences[-1:])
