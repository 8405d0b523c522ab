"""Divides a recording into stories: by its rundown, or where the story finder says."""

import bisect
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sdsum.ingest.audio.files import Measure
from sdsum.ingest.models import Models
from sdsum.ingest.rundown import Slot
from sdsum.ingest.sentences import Speech
from sdsum.ingest.text import clock, letters
from sdsum_core.inputs import Sentence

UNLISTED = "(unlisted)"
WHOLE = Slot(0, "", None, None, 0, math.inf)  # the row of a recording that is one story

_FARTHEST_S = 600  # between the speech and the last row's start; a bulletin may well close with music
_BEFORE_TAPE_S = 120  # a tape's rundown may list the clock that counts down to its origin


class Story(NamedTuple):
    slot: Slot
    sentences: list[Sentence]
    confidence: float | None = None  # the finder's, that a story starts here


def found_stories(speech: Speech, models: Models, measure: Measure | None) -> list[Story]:
    """Return the stories that the finder sees in the speech."""
    if len(pieces := speech.pieces()) < 2:
        return [Story(WHOLE, speech.sentences())]
    segments = models.finder.find(measure(pieces) if measure else pieces)
    parts = speech.cut_at_pieces([segment.first for segment in segments])
    return [
        Story(WHOLE._replace(kind=segment.kind), sentences, segment.confidence)
        for segment, sentences in zip(segments, parts, strict=True)
    ]


def listed_stories(speech: Speech, slots: Sequence[Slot], origin_s: float = 0) -> list[Story]:
    """Return the rundown's stories in its order, and one more for any speech that it leaves out."""
    if len(slots) == 1 and slots[0].end == math.inf and not slots[0].start:
        return [Story(slots[0], speech.sentences())]
    if origin_s and slots[-1].start >= origin_s - _BEFORE_TAPE_S:
        slots = [s._replace(start=max(s.start - origin_s, 0), end=max(s.end - origin_s, 0)) for s in slots]
    unlisted = slots[0]._replace(story=UNLISTED, story_id=None, kind=None, title=None, first_words=None)
    stretches = []
    for slot, following in itertools.zip_longest(slots, slots[1:]):
        stretches.append(slot)
        if slot.end < (following.start if following else math.inf):
            stretches.append(unlisted._replace(start=slot.end, untimed=None))

    rest, *parts = _cut(speech, stretches)
    stories: dict[object, Story] = {}
    for number, (slot, sentences) in enumerate([(unlisted, rest), *zip(stretches, parts, strict=True)]):
        if sentences or slot.story != UNLISTED:
            # Rows of one name are parts of one story.
            key = (slot.story, slot.date) if slot.story else number
            first, before, _ = stories.get(key, Story(slot, []))
            joined = first._replace(kind=first.kind or slot.kind, title=first.title or slot.title)
            stories[key] = Story(joined, before + sentences)
    if {story.slot.story for story in stories.values() if story.sentences} == {UNLISTED}:
        raise ValueError(
            "none of its speech is within the rundown's times; count them from the recording's start"
        )
    return sorted(stories.values(), key=lambda story: story.slot.story == UNLISTED)


def default_names(stories: Sequence[Sequence[Sentence]]) -> list[str]:
    """Return what follows the file's id in each story's: its start, or else its first sentence's number."""
    if len(stories) == 1:
        return [""]
    names, used, number = [], Counter[str](), 1
    for sentences in stories:
        start = sentences[0].start_s
        name = f"{number:05}" if start is None else clock(start).zfill(8).replace(":", "-")
        used[name] += 1
        names.append(name if used[name] == 1 else f"{name}-{used[name]}")
        number += len(sentences)
    return names


def _cut(speech: Speech, stretches: Sequence[Slot]) -> list[list[Sentence]]:
    """Return the sentences before the first stretch, and then those of each."""
    pieces = speech.pieces()
    if not pieces:
        return [[] for _ in range(len(stretches) + 1)]
    firsts = _first_pieces(pieces, stretches)
    if None not in firsts:
        return speech.cut_at_pieces([0, *(first or 0 for first in firsts)])
    _check_times(speech, [slot for slot in stretches if slot.story != UNLISTED])
    times = (
        slot.start if first is None else pieces[first].start_s or 0
        for slot, first in zip(stretches, firsts, strict=True)
    )
    return speech.cut_at_times(list(itertools.accumulate(times, max)))


def _first_pieces(pieces: Sequence[Sentence], slots: Sequence[Slot]) -> list[int | None]:
    """Return, for each row, the piece that has its first words within the second of its start, if any."""
    if not any(slot.first_words for slot in slots):
        return [None] * len(slots)
    spelled = [letters(piece.text) for piece in pieces]
    text, offsets = "".join(spelled), [0, *itertools.accumulate(map(len, spelled))]
    starts = list(itertools.accumulate((piece.start_s or 0 for piece in pieces), max))
    firsts: list[int | None] = []
    reached = 0
    for slot in slots:
        first = None
        if slot.first_words:
            words = letters(slot.first_words)
            stop = len(pieces) if slot.untimed else bisect.bisect_left(starts, slot.start + 1)
            nearby = range(max(reached, bisect.bisect_left(starts, slot.start)), stop)
            fitting = [number for number in nearby if text.startswith(words, offsets[number])]
            # Of several, one without letters, such as a lone dash, must be spelt out to count.
            spelt = (n for n in fitting if spelled[n] or slot.first_words.startswith(pieces[n].text))
            first = next(spelt, None)
        if first is None and slot.untimed:
            raise ValueError(
                f"line {slot.line} of the rundown has no start, and no sentence after the row above "
                f"starts with {slot.first_words!r}"
            )
        firsts.append(first)
        reached = reached if first is None else first + 1
    return firsts


def _check_times(speech: Speech, slots: Sequence[Slot]) -> None:
    if speech.start_s is None or speech.end_s is None:
        raise ValueError(
            "it has no times, so the rundown cannot divide it; ingest a format that has them, "
            "or give each row's first_words in place of its start"
        )
    last = slots[-1]
    if last.start > speech.end_s + _FARTHEST_S:
        raise ValueError(
            f"its speech ends at {clock(speech.end_s)}, but line {last.line} of the rundown starts at "
            f"{clock(last.start)}; write times as H:MM:SS from the recording's start"
        )
    if len(slots) > 1 and speech.start_s > last.start + _FARTHEST_S:
        raise ValueError(
            f"its speech starts at {clock(speech.start_s)}, long after the rundown's last story, as if it "
            "kept a tape's timecode; count the times of both from the same moment"
        )
