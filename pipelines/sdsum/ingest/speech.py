"""What every format is read into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sdsum_core.text.joining import join_words


class Span(NamedTuple):
    """A word, a cue or a segment. Its text is what was said; its `words` only lend times and confidence."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    confidence: float | None = None
    words: Sequence[Span] = ()
    opens_sentence: bool = False


Track = Sequence[Span]


@dataclass(frozen=True)
class Recording:
    tracks: Sequence[Track]  # one for each audio channel, since channels talk over each other
    language: str | None = None
    name: str | None = None  # as the transcript itself names it


def span_of(words: Iterable[Span]) -> Span:
    """Running speech, from a format that has only words."""
    listed = list(words)
    return Span(join_words(word.text for word in listed), words=listed)
