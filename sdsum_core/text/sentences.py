"""Splits punctuated text into sentences. Each stop is judged by the text near it, so one stray quotation
mark, which captions often have, spoils nothing further on."""

import bisect
import functools
import itertools
import re

from sdsum_core.text import abbreviations
from sdsum_core.text.script import UNSPACED

# With those of Indic scripts, Urdu, Arabic, Armenian, Ethiopic, Burmese, Khmer, Tibetan, Mongolian and Greek.
STOPS = ".．﹒。｡︒!！﹗︕?？﹖︖‼⁇⁈⁉।॥۔؟։።፧။។៕།᠃᙮\u037e"
CLOSERS = "”’」｣』）》】〉〕»›)]"
OPENERS = "“‘「｢『（《【〈〔«‹„([¿¡"

_POINTS = ".．﹒"
_STOP = re.compile(rf"[{STOPS}…]++(?:[{re.escape(CLOSERS)}\"']|(?<=[.!?])“(?!\S)| [»”](?!\w))*+")
_NEXT = re.compile(rf"(\s*)[{re.escape(OPENERS)}\"' ]*(\w*)(\.?)")
_STEM = re.compile(rf"(?:[^\W{UNSPACED}]|[.'’\u0900-\u0963])*")  # matched backwards
_UNSPACED = re.compile(f"[{UNSPACED}]")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d\uac00-\ud7af]")
_NO_VOWEL = re.compile(r"(?![HM]m)[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,4}")  # Cllr, Blvd
_ORDINAL = re.compile(r"(?:^|\n|\b(?:[Aa]m|[Ii]m|[Vv]om|[Zz]um|[Dd]e[mnr]) )\d\d?\Z")
_COUNTY = re.compile(r"(?:^|[,.] |\b(?:in|of|from|to|at|near|across) )Co\Z")  # and not `Smith & Co.`
# Each kind is found by itself, since one may stand inside another.
_ENCLOSED = [
    re.compile(pattern)
    for pattern in (
        r"《[^《》]{1,80}》|〈[^〈〉]{1,80}〉",
        r"（[^（）]{1,40}）|\([^()]{1,60}\)|【[^【】]{1,40}】",
        r"『[^『』]{1,400}』|‘[^‘’]{1,60}’",
        r"“[^“”]{1,400}”|「[^「」]{1,400}」|«[^«»]{1,400}»|\"(?<![A-Za-z\d.!?]\")(?!\s)[^\"]{1,400}\"",
    )
]
_SHORT_QUOTE_BYTES = 42  # 12 Han characters or 7 words
_EMBEDDED_QUOTE_BYTES = 120  # of one that is part of a Chinese sentence's grammar
# After a closing mark, these carry on the sentence that holds the quotation.
_GOES_ON = re.compile(
    r"\s*[,;:，、；：]|的(?!确|確)|之[类類后後]|等[^等待到]|是(?![的啊否])|[这這]句"
    r"|[^\W\d]{0,10}?(?:[说說问問喊答叫]道?。|[说說问問喊答叫]道，|表示。)"
    r"| (?:[A-Z][\w.]* ){1,3}(?:said|asked|shouted|cried|replied|added)[.,]"
)
_INTRODUCES = "：:，,说說道问問称稱"
_NEARBY = 200  # characters


def split_sentences(text: str) -> list[str]:
    """Return the sentences of a text in any script, without the space around them.

    An empty line always ends a sentence. A single line break does so only in a paragraph that has no stops.
    """
    sentences: list[str] = []
    for paragraph in re.split(r"\n\s*\n", text):
        if ends := sentence_ends(paragraph):
            sentences += [paragraph[first:stop] for first, stop in itertools.pairwise([0, *ends, None])]
        else:
            sentences += paragraph.splitlines()
    return list(filter(None, map(str.strip, sentences)))


def sentence_ends(text: str) -> list[int]:
    """Return the offset after each stop that ends a sentence, closing quotation marks included."""
    context = _Context(text)
    ends = (context.end_of(stop) for stop in _STOP.finditer(text))
    return [end for end in ends if end]


class _Context:
    def __init__(self, text: str) -> None:
        self.text = text
        kinds = ([found.span() for found in kind.finditer(text)] for kind in _ENCLOSED)
        self.enclosed = list(filter(None, kinds))

    @functools.cached_property
    def cased(self) -> bool:
        """Whether sentences start with capitals, in text that is not all capitals."""
        # Only the point after a long word is surely a stop.
        firsts = re.findall(r"[.!?](?<=\w{5}.)\s+\W?([^\W\d])", "Start. " + self.text)
        return not self.text.isupper() and sum(map(str.isupper, firsts)) >= sum(map(str.islower, firsts))

    def end_of(self, stop: re.Match[str]) -> int | None:
        """Return where the sentence ends, or None if it goes on past this stop."""
        text, (place, end) = self.text, stop.span()
        around = []
        for kind in self.enclosed:
            first, last = kind[bisect.bisect(kind, (end,)) - 1]
            if place < first < end:  # this straight quotation mark opens the next sentence
                end = first
            elif first < place < last:
                around.append((first, last))
        following = _NEXT.match(text, end)
        assert following
        if following.end(1) == len(text):
            return end
        if text[end] in ",;:，、；：" or (text[end - 1] not in STOPS and _GOES_ON.match(text, end)):
            return None
        if any(self._is_inner(first, last, place, end) for first, last in around):
            return None
        return end if self._ends(place, end, following) else None

    def _is_inner(self, first: int, last: int, place: int, end: int) -> bool:
        """Return whether a stop belongs only to the title, aside or quotation that it stands in."""
        text = self.text
        before = text[first - 1 : first]
        embedded = bool(_UNSPACED.match(before)) and before not in _INTRODUCES
        if text[first] in "《〈":
            return True
        if end < last:
            size = len(text[first:last].encode(errors="replace"))
            return size <= (_EMBEDDED_QUOTE_BYTES if embedded else _SHORT_QUOTE_BYTES)
        is_stop = text[place] == "。" and text[first] != "（"
        return embedded and not is_stop and bool(_UNSPACED.match(text, end))

    def _ends(self, place: int, end: int, following: re.Match[str]) -> bool:
        text = self.text
        mark, (space, word, _) = text[place], following.groups()
        if mark == "…" or text.startswith("..", place):
            return word[:1].isupper() or text[end - 1] in "。！？”」"
        if mark in "!?":
            if not space:
                return not text[end].isascii() or text[end - 1] != mark
            return not (word.islower() and (text[end - 1] not in "!?" or self._runs_on(word)))
        if mark not in _POINTS:
            return True
        if not space and end == place + 1:
            return self._ends_unspaced(place)
        return self._ends_at_point(place, following)

    def _ends_unspaced(self, place: int) -> bool:
        """Judge a point with no space after it: a stop in Chinese, or part of a number, address or name."""
        text = self.text
        before, after = text[place - 1 : place], text[place + 1]
        if not (_UNSPACED.match(before) or _UNSPACED.match(after) or after in OPENERS):
            return text[place] != "." and before.islower() and after.isupper()
        if before.isupper() or _ORDINAL.search(text, max(place - 3, 0), place):
            return False
        return not self._has_near("。", place)

    def _has_near(self, stop: str, place: int) -> bool:
        """Return whether the text around a point has its script's own stop, so that the point is none."""
        return stop in self.text[max(place - _NEARBY, 0) : place + _NEARBY]

    def _ends_at_point(self, place: int, following: re.Match[str]) -> bool:
        found = _STEM.match(self.text[max(place - 20, 0) : place][::-1])
        stem = found[0][::-1].lstrip(".'’") if found else ""
        short, word = stem.lower(), following[2]
        initial_follows = len(word) == 1 and bool(following[3])
        opens = word.lower() in abbreviations.FIRST_WORDS and not initial_follows
        if (word.islower() and self.cased) or (word.isupper() and word.lower() in abbreviations.ALSO_INSIDE):
            opens = False
        if short in abbreviations.NEVER_LAST or (not short.isascii() and self._has_near("।", place)):
            return False
        if word[:1].isdigit() and short in abbreviations.BEFORE_NUMBERS:
            return short == "no" and stem.islower() and self.cased
        if stem == "Co" and _COUNTY.search(self.text, max(place - 9, 0), place):
            return opens
        if short in abbreviations.OFTEN_LAST:
            plain_capital = word.istitle() and self.cased and not following[3]
            return opens or (plain_capital and word.lower() not in abbreviations.AFTER_SHORT_FORMS)
        if short in abbreviations.BEFORE_NAMES and not (stem.isascii() and stem.islower() and self.cased):
            return opens
        if _INITIALS.fullmatch(stem) or _NO_VOWEL.fullmatch(stem):
            return opens or (stem == "I" and not initial_follows)
        if stem.isdigit() and _ORDINAL.search(self.text, max(place - 7, 0), place):
            return opens
        return not (
            word.islower() and (self._runs_on(word) or ((stem.istitle() or len(stem) <= 3) and self.cased))
        )

    def _runs_on(self, word: str) -> bool:
        """Return whether a word in lower case shows that the stop before it ended nothing."""
        return (word not in abbreviations.FIRST_WORDS or word in abbreviations.ALSO_INSIDE) and self.cased
