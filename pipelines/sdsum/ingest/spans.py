"""What every format is read into: recordings, which have tracks of spans."""

import bisect
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sdsum.ingest.text import letters
from sdsum_core.inputs import MAX_STORY_CHARS
from sdsum_core.text.joining import join_words

# What a transcript may show before a span. The story finder reads them as features of these names.
STORY_MARK, SPEAKER_MARK, MUSIC_MARK = "story_mark", "speaker_mark", "music_mark"

HOUR_S = 3600


class Span(NamedTuple):
    """A word, a cue or a segment. Its text is what was said; its `words` only lend times and confidence."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    confidence: float | None = None
    words: Sequence[Span] = ()
    opens_sentence: bool = False
    marks: tuple[str, ...] = ()


type Track = Sequence[Span]


@dataclass(frozen=True)
class Recording:
    tracks: Sequence[Track]  # one for each audio channel, since channels talk over each other
    language: str | None = None
    name: str | None = None  # as the transcript itself names it
    origin_s: float = 0  # the timecode at which the recording starts, already taken off its times
    notes: Sequence[str] = ()  # what was converted or left out, for the user to read
    hour_s: float = 0  # the real length of an hour on its clock; 0 if its times are bare numbers


class NotATranscript(ValueError):
    """A file of another kind that has a transcript's ending."""


def check_length(characters: int, with_markup: bool = False) -> None:
    """Raise ValueError for too much speech. With its markup and repeats, text may be a few times longer."""
    if characters > MAX_STORY_CHARS * (4 if with_markup else 1):
        raise ValueError(f"it is past the limit of {MAX_STORY_CHARS:,} characters of speech; split it")


def span_of(words: Iterable[Span]) -> Span:
    """Return one span of running speech, for a format that has only words."""
    listed = list(words)
    return Span(join_words(word.text for word in listed), words=listed)


def divided(span: Span, texts: Sequence[str]) -> list[Span]:
    """Return a span for each part of a span's text. The parts share its time and words by their length."""
    if len(texts) == 1:
        return [span._replace(text=texts[0])]
    reached = [0, *itertools.accumulate(len(letters(text)) for text in texts)]
    spelled = [0, *itertools.accumulate(len(letters(word.text)) for word in span.words)]
    shares = [count / (reached[-1] or 1) for count in reached[:-1]] + [1]
    cuts = [bisect.bisect_left(spelled, round(share * spelled[-1])) for share in shares]
    times = [span.start] * len(shares)
    if span.start is not None and span.end is not None:
        times = [span.start + share * (span.end - span.start) for share in shares]
    return [
        Span(text, times[n], times[n + 1], span.speaker, span.confidence, span.words[cuts[n] : cuts[n + 1]])
        if n
        else span._replace(text=text, end=times[1], words=span.words[: cuts[1]])
        for n, text in enumerate(texts)
    ]
