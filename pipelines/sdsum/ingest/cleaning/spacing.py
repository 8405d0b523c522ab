"""Takes out the spaces that stand for nothing."""

import re
from collections.abc import Sequence

from sdsum.ingest.spans import Span
from sdsum_core.text.joining import join_words
from sdsum_core.text.script import UNSPACED

_ODD_SPACE = re.compile(r"[^\S \n]|\s\s|^\s|\s$")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_INNER_SPACE = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_NEEDLESS_SPACE = re.compile(
    rf" (?:(?=[，。｡！？、；：」』）》「『（《])|(?<=[，。｡！？、；：「『（《] )"
    rf"|(?<=[{UNSPACED}] )(?=[”,.!?](?!\w))|(?<=\w )(?=[,.](?: |$)))"
)
_LONGEST_WORD = 2.6  # Han characters on average; what stands between spaces is a clause if it is longer


def with_single_spaces(span: Span) -> Span:
    """Return the span with single spaces, and without empty lines."""
    if not _ODD_SPACE.search(span.text):
        return span
    return span._replace(
        text="\n".join(filter(None, (" ".join(line.split()) for line in span.text.split("\n"))))
    )


def without_stray_spaces(spans: Sequence[Span]) -> list[Span]:
    """Return the spans without spaces between Chinese characters or words. Those between clauses stay."""
    whole = "\n".join([span.text for span in spans])
    spaced = len(_INNER_SPACE.findall(whole))
    if not spaced and not _NEEDLESS_SPACE.search(whole):
        return list(spans)
    by_words = _mean_run(whole) <= (_LONGEST_WORD if spaced >= 3 else 1)
    mended = []
    for span in spans:
        if " " in (text := span.text):
            if spaced and (by_words or (len(_INNER_SPACE.findall(text)) >= 3 and _mean_run(text) <= 1.7)):
                text = "\n".join(_closed_up(line.split()) for line in text.split("\n"))
            span = span._replace(text=_NEEDLESS_SPACE.sub("", text))
        mended.append(span)
    return mended


def _closed_up(words: Sequence[str]) -> str:
    """Return the words as one text. Where every character is set apart, so are those of `2024` and `NBA`."""
    return "".join(words) if max(map(len, words), default=0) == 1 else join_words(words)


def _mean_run(text: str) -> float:
    """Return the mean number of Han characters that stand together."""
    runs = _UNSPACED_RUN.findall(text)
    return sum(map(len, runs)) / (len(runs) or 1)
