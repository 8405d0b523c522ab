"""Turns the cues of any subtitle format into spans, reading voices and word times from their markup."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdsum.ingest.cleaning.markup import MARKUP, plain
from sdsum.ingest.spans import Span, divided
from sdsum.tables import cells

TIME = r"(?:\d+:){1,3}\d\d?(?:[.,;:]\d+)?"

_USUAL_TIME = re.compile(r"(\d\d?):([0-5]\d):([0-5]\d)[.,:](\d\d\d)")
_WORD_TIME = re.compile(r"<((?:\d+:)?\d+:\d\d[.,]\d+)>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s([^<>]*))?>|</v>")
_HIGHLIGHT_GAP_S = 2.0


class Cue(NamedTuple):
    start: float
    end: float
    text: str  # with its markup
    speaker: str | None = None


def seconds(time: str) -> float:
    if usual := _USUAL_TIME.fullmatch(time):  # several times as fast
        return (((int(usual[1]) * 60 + int(usual[2])) * 60 + int(usual[3])) * 1000 + int(usual[4])) / 1000
    return cells.seconds(time)


def spans_of(cues: Sequence[Cue]) -> list[Span]:
    """Return a span for each cue or voice. Cues that only move a highlight over one text give one span."""
    spans = []
    for bare, alike in itertools.groupby(cues, _bare):
        shown = list(alike)
        if len(shown) == 1 and shown[0].text == bare:  # most cues
            spans.append(Span(bare, shown[0].start, shown[0].end, shown[0].speaker))
            continue
        for group in _highlighted(shown, bare):
            cue = group[0]
            words = _highlighted_words(group, bare) if len(group) > 1 else _timed_words(cue)
            span = Span(bare, cue.start, group[-1].end, cue.speaker, words=words)
            spans += _voices(span, cue.text) if "<v" in cue.text else [span]
    return spans


def _bare(cue: Cue) -> str:
    return MARKUP.sub("", cue.text) if "<" in cue.text or "{" in cue.text else cue.text


def _highlighted(cues: list[Cue], bare: str) -> Iterator[list[Cue]]:
    """Yield cues of one text in groups. In a group it was said once, and each cue marks another word."""
    groups: list[tuple[list[Cue], set[tuple[int, ...]]]] = []
    for cue in cues:
        places = _tag_places(cue) if len(cues) > 1 else ()
        if not groups or places in groups[-1][1] or cue.start - groups[-1][0][-1].end > _HIGHLIGHT_GAP_S:
            groups.append(([], set()))
        groups[-1][0].append(cue)
        groups[-1][1].update([places] if places else [])
    for group, markings in groups:
        # A mark that moves is between two words at least once.
        moves = len(markings) > 1 and any(0 < place < len(bare.rstrip()) for one in markings for place in one)
        yield from [group] if moves else ([cue] for cue in group)


def _tag_places(cue: Cue) -> tuple[int, ...]:
    """Return where the cue's markup stands in its bare text."""
    return tuple(itertools.accumulate(map(len, MARKUP.split(cue.text)[:-1])))


def _voices(span: Span, marked: str) -> list[Span]:
    """Return a span for each voice in a cue."""
    parts = _VOICE.split(marked)
    voices = [
        (MARKUP.sub("", text), plain(name or "").strip() or span.speaker)
        for text, name in zip(parts[::2], [None, *parts[1::2]], strict=True)
        if plain(text).strip()
    ]
    spans = divided(span, [text for text, _ in voices]) if voices else []
    return [span._replace(speaker=name) for span, (_, name) in zip(spans, voices, strict=True)]


def _highlighted_words(group: list[Cue], bare: str) -> list[Span]:
    """Return the words that each cue newly marks, with that cue's times."""
    words, reached = [], 0
    for cue in group:
        places = _tag_places(cue)
        inner = [place for place in places if reached < place < len(bare) and bare[reached:place].strip()]
        if places and reached < len(bare):
            stop = inner[0] if inner else len(bare)
            words.append(Span(plain(bare[reached:stop]), cue.start, cue.end))
            reached = stop
    return words


def _timed_words(cue: Cue) -> list[Span]:
    parts = _WORD_TIME.split(cue.text.replace("<c>", "").replace("</c>", ""))
    if len(parts) == 1:
        return []
    *above, parts[0] = parts[0].split("\n")  # lines that have rolled up
    words = [Span(plain(line), cue.start, cue.start) for line in above]
    starts = [cue.start, *(min(seconds(time), cue.end) for time in parts[1::2]), cue.end]
    for marked, (start, following) in zip(parts[::2], itertools.pairwise(starts), strict=True):
        # Only starts are given. A word is taken to end once it could have been said, so that pauses show.
        words.append(
            Span(text := plain(marked), start, min(following, start + 0.3 + 0.08 * len(text.strip())))
        )
    return words
