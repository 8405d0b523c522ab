"""Recordings whose stories are known, to learn from and to judge by."""

import dataclasses
import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sdsum_core.arrays import Bools, Ints, owners
from sdsum_core.inputs import Stories
from sdsum_core.stories.segments import KINDS, STORY
from sdsum_core.stories.units import Units

MAX_SAMPLE_UNITS = 1_200_000  # about 70 hours of Mandarin, or 130 of English
_MOST_STORIES = 50  # a longer run of stories makes several programmes
_LONGEST_STORY = 1500  # in words or Han characters; if most are longer, they are whole recordings


@dataclass(frozen=True)
class Programme:
    recording: Stories  # every sentence, in running order; the finder ignores how they are grouped
    opens: Bools  # for each sentence, whether a segment starts with it
    kinds: Ints  # for each sentence, its segment's place in `KINDS`
    name: str = ""  # the key of its first story
    is_strung: bool = False  # joined from stories of one channel and date, which share no recording
    lacks_kinds: bool = False  # any greeting or sign-off is inside a story

    @cached_property
    def units(self) -> Units:
        return Units.of(self.recording.texts)

    @property
    def digest(self) -> int:
        """A 63-bit hash of the text."""
        return _digest("".join(self.recording.texts))


class ProgrammeSample:
    """A bounded sample of an archive's programmes, the same in whatever order they are added."""

    def __init__(self, max_units: int = MAX_SAMPLE_UNITS):
        self.found = 0
        self._room, self._cutoff = max_units, 1 << 63
        self._heap: list[tuple[int, int, int, Programme]] = []

    def passing(self, archive: Iterable[Stories]) -> Iterator[Stories]:
        """Yield the archive's batches unchanged, taking programmes from each. A batch holds whole dates."""
        for stories in archive:
            for members, is_strung in _runs(stories):
                self._add(stories, members, is_strung)
            yield stories

    def programmes(self) -> list[Programme]:
        """Return those kept, by date and id."""
        return sorted((entry[-1] for entry in self._heap), key=lambda programme: programme.name)

    def _add(self, stories: Stories, members: list[int], is_strung: bool) -> None:
        self.found += 1
        if (priority := _digest(stories.keys[members[0]])) >= self._cutoff:
            return
        programme = _programme(stories.take(members), is_strung)
        units = programme.units
        if is_strung and np.median(np.diff(units.starts[programme.recording.starts])) > _LONGEST_STORY:
            self.found -= 1
            return
        heapq.heappush(self._heap, (-priority, self.found, len(units.keys), programme))
        self._room -= len(units.keys)
        while self._room < 0 and len(self._heap) > 1:
            last, _, size, _ = heapq.heappop(self._heap)
            self._room, self._cutoff = self._room + size, -last


def _runs(stories: Stories) -> Iterator[tuple[list[int], bool]]:
    """Yield runs of stories that share a recording, and of others that share a channel and a date."""
    if not stories.about:
        return
    recordings, channels = defaultdict(list), defaultdict(list)
    for story, key in enumerate(stories.keys):
        date, _, story_id = key.partition("/")
        # Ingest names a story by its file, a slash and its own name.
        recordings[date, stories.about["media_uri"][story] or story_id.rpartition("/")[0]].append(story)
    for (date, name), members in recordings.items():
        if name and len(members) > 1 and _is_one_recording(stories, members):
            members.sort(key=lambda story: np.nan_to_num(stories.start_s[stories.starts[story]]))
            yield from ((run, False) for run in _shorter(members))
            continue
        for story in members:
            if any(station := (stories.about["channel"][story], stories.about["programme"][story])):
                channels[date, station].append(story)
    for members in channels.values():
        if len(members) > 1:
            yield from ((run, True) for run in _shorter(sorted(members)))


def _is_one_recording(stories: Stories, members: list[int]) -> bool:
    """Return False if the stories were timed apart, so that each starts near 0."""
    starts = np.sort(stories.start_s[stories.starts[members]])
    return not np.median(np.diff(starts)) < 2


def _shorter(members: list[int]) -> list[list[int]]:
    return [part.tolist() for part in np.array_split(members, -(-len(members) // _MOST_STORIES))]


def _programme(stories: Stories, is_strung: bool) -> Programme:
    story = owners(stories.starts)
    kinds = np.array([KINDS.index(kind) if kind in KINDS else STORY for kind in stories.about["kind"]])
    if is_strung:  # times, speakers' names and pitch that start afresh would give each boundary away
        unknown = np.full(len(story), np.nan)
        stories = dataclasses.replace(
            stories, start_s=unknown, end_s=unknown, speakers=[None] * len(story), features={}
        )
    elif not np.isnan(stories.start_s).any():  # a rundown's story may come in several parts
        order = np.argsort(stories.start_s, kind="stable")
        rows, story = order.tolist(), story[order]
        stories = dataclasses.replace(
            stories,
            texts=[stories.texts[row] for row in rows],
            speakers=[stories.speakers[row] for row in rows],
            start_s=stories.start_s[order],
            end_s=stories.end_s[order],
            features={name: column[order] for name, column in stories.features.items()},
        )
    opens = np.diff(story, prepend=-1) != 0
    return Programme(stories, opens, kinds[story], stories.keys[0], is_strung, not kinds.any())


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
