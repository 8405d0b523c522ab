"""Small measures and spellings of text that every step uses."""

import re

from sdsum_core.text.script import UNSPACED
from sdsum_core.text.sentences import CLOSERS, STOPS

CLAUSE_MARKS = "，、；：,;:،؛､"
SYLLABLE_S = 0.2  # at the usual rate of broadcast speech
# English words that leave a phrase unfinished.
LINKING_WORDS = frozenset(
    "a an the of to in on at by for from with and or but that as is are was were has have will".split()
)

# A Han character, or a word of another script. The first group is set for the former.
WORD = re.compile(rf"([{UNSPACED}])|[^\W{UNSPACED}][^\s{UNSPACED}]*")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_NOT_LETTERS = re.compile(r"[\W_]+")
_WITHOUT_ASCII_MARKS = dict.fromkeys(code for code in range(128) if not chr(code).isalnum())


def letters(text: str) -> str:
    """Return the letters and digits of a text, in lower case."""
    lower = text.lower()
    if lower.isalnum():
        return lower
    if lower.isascii():  # ten times as fast as the pattern
        return lower.translate(_WITHOUT_ASCII_MARKS)
    return _NOT_LETTERS.sub("", lower)


def syllables(text: str) -> int:
    """Return about how many syllables a text has: one for a Han character and two for another word."""
    if text.isascii():
        return 2 * len(text.split())
    rest = _UNSPACED_RUN.sub(" ", text)
    return sum(map(len, _UNSPACED_RUN.findall(text))) + 2 * len(WORD.findall(rest))


def ends_with_stop(text: str) -> bool:
    return text.rstrip(CLOSERS + "\"' \n").endswith((*STOPS, "…"))


def clock(seconds: float) -> str:
    """Return a time as `H:MM:SS`, which a spreadsheet saves as it is."""
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def one_line(title: str | None) -> str | None:
    """Return a title with single spaces and no line breaks."""
    return title and " ".join(title.split())
