"""Cutting folded text into words, with a user's dictionary if there is one."""

import logging
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from sdsum_core.arrays import Bools, offsets
from sdsum_core.errors import ModelError, UsageError
from sdsum_core.text import tokens
from sdsum_core.text.chinese_words import within_words
from sdsum_core.text.folding import FOLDING, FOLDING_NAMES, Folded, fold_all, is_han, with_pairs_replaced
from sdsum_core.text.numbers import with_digits

SEGMENTERS = ("rjieba", "jieba")

_ENTRY = re.compile(r"(?P<word>.+?)(?:[\s,;]+(?P<frequency>\d{1,15}))?(?:[\s,;]+[a-z]{1,5})?[\s,;]*")
# Folding 2 makes one character of 著 and 着, but the segmenters know these words only with 著.
_DICTIONARY_SPELLINGS = {
    word.replace("著", "着"): word for word in "显著 著名 著称 著作 卓著 土著 专著 名著 原著 巨著".split()
}


@dataclass(frozen=True)
class Segmenter:
    """How a model turns text into words. Its tables fit no other way, so it stores this."""

    library: str = "rjieba"  # with folding 2 and no user dictionary, `chinese_words` stands in for it
    user_dictionary: str = ""  # jieba's format: a word a line, then perhaps a frequency, then perhaps a tag
    # With 1, numbers stay as they are spelt, and the library cuts every script, some letter by letter.
    folding: int = FOLDING

    def __post_init__(self) -> None:
        if self.library not in SEGMENTERS:
            raise UsageError(f"there is no segmenter {self.library!r}; choose from {', '.join(SEGMENTERS)}")
        if self.folding not in FOLDING_NAMES:
            raise ModelError(f"the model has folding {self.folding}, from a later sdsum; upgrade to use it")

    def fold(self, texts: Sequence[str]) -> Folded:
        """Return the texts folded as ROUGE compares them."""
        return fold_all(texts, self.folding)

    def for_ranking(self, folded: Folded) -> Folded:
        """Return folded text as methods see it, with its numbers in digits."""
        return folded if self.folding == 1 else with_digits(folded)

    def words(self, folded: Folded) -> tokens.Tokens:
        """Return the pieces that open with a letter, a digit or an underscore."""
        if self.folding == 1:
            return tokens.Tokens.of(folded, self._continues(folded.string), [], tokens.UNDERSCORE)
        codes, continues = folded.codes, np.zeros(len(folded.codes), bool)
        points = np.flatnonzero(codes == ord("."))
        points = points[(codes.take([points - 1, points + 1]) - np.uint32(ord("0")) < 10).all(axis=0)]
        continues[points] = continues[points + 1] = True
        spelled = with_pairs_replaced(folded, _DICTIONARY_SPELLINGS)
        if self.user_dictionary or self.library == "jieba":
            continues |= self._continues(spelled.string)
        else:
            for begin, end in _lines_with_han(folded):
                continues[begin:end] |= within_words(spelled.codes[begin:end])
        return tokens.Tokens.of(folded, continues, [tokens.LETTER, tokens.ACCENT], tokens.UNDERSCORE)

    def _continues(self, string: str) -> Bools:
        """Return, for each character, whether the library puts it in one piece with the character before."""
        pieces = self._cut(string)
        sizes = np.fromiter(map(len, pieces), np.int64, len(pieces))
        continues = np.ones(len(string), bool)
        continues[offsets(sizes)[:-1]] = False
        return continues

    @cached_property
    def _cut(self) -> Callable[[str], list[str]]:
        return _cutter(self)


def _lines_with_han(folded: Folded) -> list[list[int]]:
    """Return the span of each run of lines that hold Han characters."""
    has_han = np.logical_or.reduceat(is_han(folded.codes), folded.starts[:-1])
    return (
        folded.starts[np.flatnonzero(np.diff(has_han, prepend=False, append=False))].reshape(-1, 2).tolist()
    )


@lru_cache(maxsize=4)
def _cutter(segmenter: Segmenter) -> Callable[[str], list[str]]:
    dictionary = segmenter.user_dictionary
    cutter = _jieba() if segmenter.library == "jieba" else _rjieba(private=bool(dictionary))
    folded = segmenter.for_ranking(segmenter.fold(dictionary.splitlines()))
    if segmenter.folding > 1:
        folded = with_pairs_replaced(folded, _DICTIONARY_SPELLINGS)
    for line in folded.string.split("\n"):
        if entry := _ENTRY.fullmatch(line.strip()):
            frequency = entry["frequency"]
            cutter.add_word(entry["word"], int(frequency) if frequency else None, None)
    return cutter.lcut if segmenter.library == "jieba" else cutter.cut


def _rjieba(private: bool) -> Any:
    import rjieba

    return rjieba.Jieba() if private else rjieba


def _jieba() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it warns of pkg_resources and of its own patterns
        import jieba

    jieba.setLogLevel(logging.ERROR)
    cutter = jieba.Tokenizer()
    # Left to itself, jieba would trust a cache in the shared temporary folder.
    cutter.FREQ, cutter.total = cutter.gen_pfdict(cutter.get_dict_file())
    cutter.initialized = True
    return cutter
