"""Divides a recording into stories, and writes those as records."""

import datetime
import math
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sdsum.ingest.rundown import Slot
from sdsum.ingest.sentences import Speech
from sdsum.ingest.speech import Recording
from sdsum.views.plain import time_code
from sdsum_core.inputs import Sentence, past_limits

UNLISTED = "(unlisted)"
_FARTHEST_START_S = 600  # after the last word; a bulletin may well close with music

Record = dict[str, Any]


class Story(NamedTuple):
    slot: Slot | None  # None for a whole recording
    sentences: list[Sentence]


class Labels(NamedTuple):
    """What all of a story's records share."""

    story_id: str
    broadcast_date: datetime.date
    language: str | None
    channel: str | None
    programme: str | None
    media_uri: str | None


def stories_of(recording: Recording, slots: Sequence[Slot]) -> list[Story]:
    """Every word is in exactly one story; what lies between the slots makes one more."""
    speech = Speech(recording)
    stories = _divided(speech, slots) if slots else [Story(None, speech.sentences())]
    for story in stories:
        sizes = [len(sentence.text) for sentence in story.sentences]
        if reason := past_limits(len(sizes), sum(sizes), max(sizes, default=0)):
            raise ValueError(f"{reason}, so split it")
    return stories


def records_of(story: Story, labels: Labels) -> Iterator[Record]:
    """A story without speech has one empty sentence, so that it gets its row and its `no-speech` flag."""
    shared = labels._asdict()
    for index, sentence in enumerate(story.sentences or [Sentence("")]):
        stored_confidence = (
            sentence.confidence and struct.unpack("f", struct.pack("f", sentence.confidence))[0]
        )
        yield {**shared, **vars(sentence), "sentence_index": index, "confidence": stored_confidence}


def _divided(speech: Speech, slots: Sequence[Slot]) -> list[Story]:
    _check_times(speech, slots)
    unlisted = slots[0]._replace(story=UNLISTED, story_id=None)
    times: list[float] = []
    owners = [unlisted]
    for slot in slots:
        if times[-1:] == [slot.start]:
            owners[-1] = slot
        else:
            times.append(slot.start)
            owners.append(slot)
        if slot.end < math.inf:
            times.append(slot.end)
            owners.append(unlisted)

    # Rows of one name are parts of one story.
    firsts = {(slot.story, slot.date): slot for slot in reversed([*slots, unlisted])}
    said: dict[Slot, list[Sentence]] = defaultdict(list)
    for owner, sentences in zip(owners, speech.cut_at_times(times), strict=True):
        said[firsts[owner.story, owner.date]] += sentences
    listed = [Story(slot, said[slot]) for slot in slots if firsts[slot.story, slot.date] is slot]
    rest = said[unlisted]
    if rest and not any(story.sentences for story in listed):
        raise ValueError(
            "none of its speech is within the rundown's times; count them from the recording's start"
        )
    return [*listed, Story(unlisted, rest)] if rest else listed


def _check_times(speech: Speech, slots: Sequence[Slot]) -> None:
    if speech.start_s is None and speech.sentences():
        raise ValueError("it has no times, so the rundown cannot divide it; ingest a format that has them")
    last = math.inf if speech.end_s is None else speech.end_s
    if slots[-1].start > last + _FARTHEST_START_S:
        raise ValueError(
            f"its speech ends at {time_code(last)}, but line {slots[-1].line} of the rundown starts at "
            f"{time_code(slots[-1].start)}; write times as H:MM:SS from the recording's start"
        )
