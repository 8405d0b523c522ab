"""What a user asks for, and the parsing of it into words and phrases."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from sdsum.search.numerals import LONE_TERMS, spellings, with_other_twos
from sdsum.search.terms import BREAK, STEM_MARK, is_character, terms_of
from sdsum_core.errors import UsageError

MAX_QUERY_CHARS = 1000  # OpenSearch takes 1,024 terms, and each Chinese character starts one
MAX_HITS = 10_000
_LONGEST_NUMBER = 12  # in words
_QUOTED = re.compile('["＂“”]([^"＂“”]*)["＂“”]')  # keyboards often pair the curly ones wrongly
_INITIALS = re.compile(r"\b(?:[A-Z]{2,4}|[A-Za-z](?:\.[A-Za-z]){1,3})\b")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b", re.IGNORECASE)


type Phrase = tuple[str, ...]  # terms that must follow each other


class Word(NamedTuple):
    """What stands between two spaces of a query, or between two quotation marks."""

    text: str
    forms: tuple[Phrase, ...]  # as typed, and the other ways in which it may be written
    parts: tuple[Phrase, ...]  # its pairs of Han characters, stems and numbers
    quoted: bool


@dataclass(frozen=True)
class Query:
    text: str
    since: datetime.date | None = None
    until: datetime.date | None = None
    channels: Sequence[str] = ()
    programmes: Sequence[str] = ()
    kinds: Sequence[str] = ("story",)  # as with the two above, none means any
    limit: int = 10
    offset: int = 0

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise UsageError("the query is empty; give a word to look for")
        if len(self.text) > MAX_QUERY_CHARS:
            raise UsageError(f"the query has {len(self.text):,} characters; the limit is {MAX_QUERY_CHARS:,}")
        if self.since and self.until and self.since > self.until:
            raise UsageError(f"the first date, {self.since}, is after the last, {self.until}")
        if not 0 <= self.offset < self.offset + self.limit <= MAX_HITS:
            raise UsageError(f"only the first {MAX_HITS:,} hits can be shown; narrow the search")

    @cached_property
    def words(self) -> list[Word]:
        """The distinct words that can be searched for. Marks alone make none."""
        pieces = _QUOTED.split(self.text)
        words = [_word(piece, quoted=True) for piece in pieces[1::2]]
        for unquoted in pieces[::2]:
            words += [_word(text, quoted=False) for text in _split(_POSSESSIVE.sub("", unquoted))]
        return [word for word in dict.fromkeys(words) if word.forms]

    @cached_property
    def whole(self) -> Word:
        """The entire query as one word. Stories that hold it come first."""
        if len(self.words) == 1:
            return self.words[0]
        return _word(self.text, quoted=False)


def _split(text: str) -> Iterator[str]:
    """Split at spaces, except within a number such as `two hundred and five`."""
    words = text.split()
    if len(words) < 2 or len(_in_digits([" ".join(words)])[0].split()) == len(words):
        yield from words
        return
    while words:
        starts = [" ".join(words[: count + 1]) for count in range(min(len(words), _LONGEST_NUMBER))]
        count = max(n for n, digits in enumerate(_in_digits(starts)) if n == 0 or " " not in digits)
        yield starts[count]
        del words[: count + 1]


def _in_digits(texts: Sequence[str]) -> list[str]:
    return [digits for _, _, digits in spellings(texts)]


def _word(text: str, quoted: bool) -> Word:
    texts = [text] if quoted else [text, _INITIALS.sub(_other_initials, text)]
    lines = [line for of_text in spellings(list(dict.fromkeys(texts))) for line in of_text]
    lines += [line.replace(" ", ",") for line in lines]  # a space stands for nothing, or for a mark
    phrases = [tuple(line.strip(f" {BREAK}").split()) for line in terms_of(lines)]
    written, lone, digits = phrases[:3]
    spelt = (other for phrase in phrases if phrase for other in with_other_twos(phrase))
    forms = (phrase if quoted else _in_any_inflection(phrase) for phrase in spelt)
    # A lone numeral is indexed as a digit, but stays paired with its neighbours, or 三峡 would find every 3.
    as_indexed = {numeral: term for numeral, term in LONE_TERMS.items() if numeral not in lone}
    parts = [tuple(as_indexed.get(term, term) for term in part) for part in _parts(written)]
    parts += [(term,) for term in digits if term[0].isdecimal() and len(term) > 1]
    return Word(text, tuple(dict.fromkeys(forms)), tuple(dict.fromkeys(parts)), quoted)


def _other_initials(found: re.Match[str]) -> str:
    """Return U.K for UK, and the reverse."""
    return found[0].replace(".", "") if "." in found[0] else ".".join(found[0])


def _in_any_inflection(phrase: Phrase) -> Phrase:
    return phrase[1:] if len(phrase) == 2 and phrase[1].endswith(STEM_MARK) else phrase


def _parts(terms: Phrase) -> Iterator[Phrase]:
    for characters, group in groupby(terms, is_character):
        run = list(group)
        if characters and len(run) > 1:
            yield from pairwise(run)
        elif characters:
            yield (run[0],)
        else:
            yield from ((term,) for term in run if term.endswith(STEM_MARK) or term[0].isdecimal())
