"""Turns one file into sentence records. Workers do this, so it writes nothing."""

import datetime
import hashlib
import itertools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sdsum.console import counted
from sdsum.ingest import cuts, names
from sdsum.ingest.fingerprints import SAME_SPEECH, Fingerprint
from sdsum.ingest.options import Options
from sdsum.ingest.records import BATCH_RECORDS, EMPTY_RECORD, Packed, Record, by_story, read_records
from sdsum.ingest.rows import add_acoustics, read_rows
from sdsum.ingest.rundown import LABELS, Slot, one_line
from sdsum.ingest.sentences import Speech
from sdsum.ingest.speech import Recording
from sdsum.ingest.stories import UNLISTED, WHOLE, Story, default_names, found_stories, listed_stories
from sdsum.ingest.transcripts import read_transcript
from sdsum.storage import File, storage_for
from sdsum_core.inputs import Sentence, past_limits

NAME_MARK = "\0"  # stands for the file's own id, which is chosen when it is stored


class Task(NamedTuple):
    file: File
    source: str  # its path with links resolved
    digest: str
    is_table: bool
    left_rundown: bool = False  # its rows were deleted from the rundown that it was ingested with
    keep_cut_of: Sequence[str] = ()  # Avro files of this very content, whose cut stays
    better_format: Sequence[str] = ()  # Avro files made from a transcript of this stem in this folder


class Part(NamedTuple):
    recording: str
    date: datetime.date | None  # None where neither the rundown nor the rows give one
    records: Packed


@dataclass
class Converted:
    recordings: Sequence[str]  # the names that the rundown and the audio were searched for
    parts: list[Part] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    confidence: dict[str, float] = field(default_factory=dict)  # by story id
    listed_labels: set[str] = field(default_factory=set)
    audio_addresses: dict[str, str] = field(default_factory=dict)  # by recording


class OtherFormatError(Exception):
    """The speech is stored already, from a format that tells more."""


def convert(task: Task, options: Options) -> Converted:
    """Return the file's records, or raise ValueError with the reason why it is set aside."""
    return _table(task.file.path, options) if task.is_table else _transcript(task, options)


def _table(path: str, options: Options) -> Converted:
    if options.slots(path):
        raise ValueError("its rows already have a story_id; take it out of the rundown")
    converted = Converted([path])
    by_date: dict[datetime.date | None, Packed] = defaultdict(Packed)
    with storage_for(path).open(path) as stream:
        rows = read_rows(stream, path, options.encoding, converted.notes)
        if options.audio:
            converted.recordings = add_acoustics(measured := list(rows), path, options.audio)
            rows = iter(measured)
        for batch in itertools.batched(rows, BATCH_RECORDS, strict=False):
            dated = defaultdict(list)
            for record in batch:
                dated[record["broadcast_date"]].append(record)
            for date, records in dated.items():
                by_date[date].extend(records)
    converted.parts = [Part(path, date, records) for date, records in by_date.items()]
    return converted


def _transcript(task: Task, options: Options) -> Converted:
    path = task.file.path
    with storage_for(path).open(path) as stream:
        content = stream.read(task.file.size + 1)
    if hashlib.sha256(content).hexdigest() != task.digest:
        raise ValueError("it changed during the run; ingest it again")
    recordings = read_transcript(content, names.suffix(path), options.encoding)
    del content
    if task.better_format:
        spoken = Fingerprint(span.text for one in recordings for track in one.tracks for span in track)
        if spoken.likeness(Fingerprint.of(read_records(task.better_format))).least >= SAME_SPEECH:
            raise OtherFormatError

    converted = Converted(_recording_paths(path, recordings))
    prefixes = cuts.id_prefixes(NAME_MARK, converted.recordings)
    for recording, name, prefix, kept in zip(
        recordings, converted.recordings, prefixes, _kept_cuts(task, converted.recordings), strict=True
    ):
        stories = _stories(recording, name, kept, options, converted)
        _add_records(stories, recording, name, prefix, converted)
        converted.notes += recording.notes
        if options.rundown and not options.slots(name):
            outcome = f"kept whole as {prefix}" if len(stories) == 1 else f"cut into {len(stories)} parts"
            converted.notes.append(f"not in the rundown, so {outcome}")
    return converted


def _recording_paths(path: str, recordings: Sequence[Recording]) -> list[str]:
    """Return a path for each recording. Each of several goes by its own name, in the file's folder."""
    if len(recordings) == 1:
        return [path]
    stems = [names.stem(recording.name or "") for recording in recordings]
    if not all(stems) or len(set(stems)) < len(stems):
        stems = [f"{stem or 'recording'}-{number}" for number, stem in enumerate(stems, 1)]
    return [f"{path.rpartition('/')[0]}/{stem}" for stem in stems]


def _kept_cuts(task: Task, recordings: Sequence[str]) -> Iterator[list[Slot]]:
    """Yield each recording's rows as it is stored; none where it is to be cut anew."""
    stored = by_story(read_records(task.keep_cut_of))
    name = os.path.basename(task.keep_cut_of[0]).removesuffix(".avro") if stored else ""
    for prefix in cuts.id_prefixes(name, recordings):
        yield [row for _, row in cuts.rows_of(cuts.stories_under(prefix, stored), prefix)]


def _stories(
    recording: Recording, path: str, kept: list[Slot], options: Options, converted: Converted
) -> list[Story]:
    speech, measure = Speech(recording), None
    if options.audio:
        converted.audio_addresses[path], measure = options.audio.measured(path)
    if slots := options.slots(path):
        stories = listed_stories(speech, slots, recording.origin_s)
        converted.listed_labels |= {label for label in LABELS if any(getattr(slot, label) for slot in slots)}
    elif kept or options.stories == "whole":
        stories = listed_stories(speech, kept or [WHOLE])
    else:
        stories = found_stories(speech, options.models, measure)
    for story in stories:
        sizes = [len(sentence.text) for sentence in story.sentences]
        if reason := past_limits(len(sizes), sum(sizes), max(sizes, default=0)):
            raise ValueError(f"{reason}, so split it")
    if measure:
        stories = [story._replace(sentences=measure(story.sentences)) for story in stories]
    return _without_made_titles(stories, options)


def _without_made_titles(stories: list[Story], options: Options) -> list[Story]:
    """Return the stories without the titles that `--write-rundown` made and nobody edited."""
    if not any(story.slot.first_words and story.slot.title for story in stories):
        return stories
    made = options.models.titles([story.sentences for story in stories])
    return [
        story._replace(slot=story.slot._replace(title=None)) if story.slot.title == one_line(title) else story
        for story, title in zip(stories, made, strict=True)
    ]


def _add_records(
    stories: Sequence[Story], recording: Recording, path: str, prefix: str, converted: Converted
) -> None:
    # A story without speech has one empty sentence, so that it gets its row and its `no-speech` flag.
    spoken = [story.sentences or [_silence(story.slot if len(stories) > 1 else None)] for story in stories]
    by_date: dict[datetime.date | None, list[Record]] = defaultdict(list)
    seen = set()
    for (slot, sentences, confidence), filled, name in zip(
        stories, spoken, default_names(spoken), strict=True
    ):
        story_id = slot.story_id or "/".join(filter(None, [prefix, slot.story or name]))
        if (slot.date, story_id) in seen:
            raise ValueError(f"two of its stories would both be {slot.story or name}; rename one")
        seen.add((slot.date, story_id))
        shared = EMPTY_RECORD | {
            "story_id": story_id,
            "language": recording.language,
            "kind": slot.kind or "story",
            **{label: getattr(slot, label) for label in ("channel", "programme", "media_uri", "title")},
        }
        by_date[slot.date] += [
            {**shared, **vars(sentence), "sentence_index": index} for index, sentence in enumerate(filled)
        ]
        if confidence is not None:
            converted.confidence[story_id] = round(confidence, 2)
        if not sentences:
            converted.notes.append(f"{story_id} has no speech")
        elif slot.story == UNLISTED:
            outside = counted(len(sentences), "sentence")
            converted.notes.append(f"{outside} outside the rundown's stories, kept as {story_id}")
    converted.parts += [Part(path, date, Packed(records)) for date, records in by_date.items()]


def _silence(slot: Slot | None) -> Sentence:
    start = float(int(slot.start)) if slot else None
    return Sentence("", start, start)
