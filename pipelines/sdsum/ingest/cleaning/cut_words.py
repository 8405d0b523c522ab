"""Joins the words and punctuation that the end of a segment, a cue or a line has cut off."""

import functools
import itertools
import re
from collections.abc import Callable, Sequence

from sdsum.ingest.spans import Span
from sdsum.ingest.text import LINKING_WORDS
from sdsum_core.text.abbreviations import FIRST_WORDS
from sdsum_core.text.script import UNSPACED

_CLOSING_MARKS = re.compile(r"[”」』）》，。！？、；]+|[,.!?]+[\"”]?(?![\w.])")
_HYPHENATED = re.compile(rf"([^\W\d{UNSPACED}]+)([-‐\xad])$")
_HYPHEN_AT_LINE_END = re.compile("[-‐\xad]\n")
_FIRST_WORD = re.compile(rf"([^\W{UNSPACED}]+)[^\s{UNSPACED}]*")
# What stands on both sides of a cut (the bar) inside a word or a number.
_CUT = re.compile(r"[a-zà-ɏа-яA-ZÀ-ÞА-Я]\|(?:['’-]\w|[a-zß-ɏа-я])|\d[.,]?\|\d|\d\|[.,]\d")
_BOUND_PREFIXES = frozenset("inter intro con com dis trans recon ad ac ap im".split())
_HYPHENATED_PREFIXES = frozenset("anti pro non ex mid pre post co".split())
_BOUND_SUFFIX = re.compile(
    r"\w{0,3}(?:tion|sion)s?|ments?|ings?|ness|ity|ities|ous|ive|ible|ally|ly|ers?|ed|ture|ence|ance", re.I
)
_WHOLE_WORDS = LINKING_WORDS | FIRST_WORDS


def joined_at_segment_ends(spans: Sequence[Span]) -> list[Span]:
    """Return the spans with cut words whole, if they are Whisper's, which starts each word with a space."""
    if sum(span.text[:1] == " " for span in spans) < 0.5 * len(spans):
        return list(spans)
    joined = list(spans[:1])
    for span in spans[1:]:
        before, head = joined[-1].text, _FIRST_WORD.match(span.text, span.text[:1] in "'’-.,")
        is_cut = head and _CUT.search(f"{before[-2:]}|{span.text[:2]}") and not span.opens_sentence
        if head and is_cut and (head.start() or head[1] not in _WHOLE_WORDS):
            _move(joined, before, span, head.end())
        else:
            joined.append(span)
    return joined


def joined_at_line_ends(spans: Sequence[Span]) -> list[Span]:
    """Return the spans with hyphenated words whole, and with closing punctuation beside what it closes."""

    @functools.cache
    def vocabulary() -> set[str]:
        return set(re.findall(r"[\w-]+", " ".join([span.text for span in spans]).lower()))

    mended: list[Span] = []
    for span in spans:
        if _HYPHEN_AT_LINE_END.search(span.text):
            span = span._replace(text=_with_lines_joined(span.text, vocabulary))
        before = mended[-1].text if mended else ""
        if before and not span.text[0].isalnum() and (marks := _CLOSING_MARKS.match(span.text)):
            _move(mended, before, span, marks.end())
        elif (
            before.endswith(("-", "‐", "\xad"))
            and not span.opens_sentence
            and (start := _ready_to_join(before, span.text, vocabulary))
        ):
            _move(mended, start, span, len(span.text.split(maxsplit=1)[0]))
        else:
            mended.append(span)
    return mended


def _with_lines_joined(text: str, vocabulary: Callable[[], set[str]]) -> str:
    lines = text.split("\n")
    joined = (
        _ready_to_join(line, after, vocabulary) or line + "\n" for line, after in itertools.pairwise(lines)
    )
    return "".join(joined) + lines[-1]


def _ready_to_join(before: str, after: str, vocabulary: Callable[[], set[str]]) -> str | None:
    """Return the text that ends in a hyphen as it should be joined to the next, or None if that is a dash."""
    cut, head = _HYPHENATED.search(before[-40:]), _FIRST_WORD.match(after)
    if not cut or not head:
        return None
    stem, rest = cut[1].lower(), head[1].lower()
    if cut[2] == "\xad" or (stem + rest in vocabulary() and f"{stem}-{rest}" not in vocabulary()):
        return before[:-1]
    if head[1].istitle() and not cut[1].istitle():
        return before if stem in _HYPHENATED_PREFIXES else None
    if stem in _BOUND_PREFIXES or _BOUND_SUFFIX.fullmatch(rest):
        return before[:-1]
    return None if rest in _WHOLE_WORDS and "-" not in head[0] else before


def _move(spans: list[Span], before: str, span: Span, length: int) -> None:
    """Add a span to the list, moving its first characters to the end of the one before."""
    rest = span.text[length:].lstrip()
    spans[-1] = spans[-1]._replace(text=before + span.text[:length])
    if rest:
        spans.append(span._replace(text=rest))
    elif span.text[:1].isalnum() and span.end is not None:
        spans[-1] = spans[-1]._replace(end=span.end)
