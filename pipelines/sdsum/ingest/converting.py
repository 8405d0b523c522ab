"""Turns one transcript into sentence records. Workers do this, so it writes nothing."""

import datetime
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sdsum.console import counted
from sdsum.ingest import cuts
from sdsum.ingest.audio.files import Measure
from sdsum.ingest.fingerprints import SAME_SPEECH, Fingerprint
from sdsum.ingest.options import Options
from sdsum.ingest.paths import names
from sdsum.ingest.records import EMPTY_RECORD, Packed, Record, by_story, read_records
from sdsum.ingest.rundown import Slot
from sdsum.ingest.sentences import Speech
from sdsum.ingest.spans import Recording
from sdsum.ingest.stories import UNLISTED, WHOLE, Story, default_names, found_stories, listed_stories
from sdsum.ingest.tasks import FILE_ID, Converted, Part, Task
from sdsum.ingest.text import one_line
from sdsum.ingest.transcripts import read_transcript
from sdsum.storage import storage_for
from sdsum_core.inputs import Sentence, past_limits


class OtherFormatError(Exception):
    """The speech is stored already, from a format that tells more."""


def convert_transcript(task: Task, options: Options) -> Converted:
    """Return the file's records, or raise ValueError with the reason why it is set aside."""
    recordings = _read(task, options.encoding)
    if task.better_format:
        spoken = Fingerprint(span.text for one in recordings for track in one.tracks for span in track)
        if spoken.likeness(Fingerprint.of(read_records(task.better_format))).least >= SAME_SPEECH:
            raise OtherFormatError

    paths = _recording_paths(task.file.path, recordings)
    prefixes, kept_cuts = cuts.id_prefixes(FILE_ID, paths), _kept_cuts(task, paths)
    converted = Converted(paths)
    for recording, path, prefix, kept in zip(recordings, paths, prefixes, kept_cuts, strict=True):
        address, measure = options.audio.measured(path) if options.audio else (None, None)
        stories = _stories(recording, path, kept, measure, options)
        by_date: dict[datetime.date | None, list[Record]] = defaultdict(list)
        for story_id, story in _with_ids(stories, prefix):
            by_date[story.slot.date] += _records(story_id, story, recording.language)
            converted.notes += _notes(story_id, story)
            if story.confidence is not None:
                converted.confidence[story_id] = round(story.confidence, 2)
        converted.parts += [Part(path, date, Packed(records), address) for date, records in by_date.items()]
        converted.notes += recording.notes
        if options.rundown and not options.slots(path):
            outcome = f"kept whole as {prefix}" if len(stories) == 1 else f"cut into {len(stories)} parts"
            converted.notes.append(f"not in the rundown, so {outcome}")
    return converted


def _read(task: Task, encoding: str) -> list[Recording]:
    path = task.file.path
    with storage_for(path).open(path) as stream:
        content = stream.read(task.file.size + 1)
    if hashlib.sha256(content).hexdigest() != task.digest:
        raise ValueError("it changed during the run; ingest it again")
    return read_transcript(content, names.suffix(path), encoding)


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
    recording: Recording, path: str, kept: list[Slot], measure: Measure | None, options: Options
) -> list[Story]:
    speech = Speech(recording)
    if slots := options.slots(path):
        stories = listed_stories(speech, slots, recording.origin_s)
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


def _with_ids(stories: Sequence[Story], prefix: str) -> Iterator[tuple[str, Story]]:
    """Yield each story with its id.

    One without speech is given an empty sentence, so that it gets its row and its `no-speech` flag.
    """
    starts = [float(int(story.slot.start)) if len(stories) > 1 else None for story in stories]
    filled = [
        story if story.sentences else story._replace(sentences=[Sentence("", start, start)])
        for story, start in zip(stories, starts, strict=True)
    ]
    seen = set()
    for story, default in zip(filled, default_names([one.sentences for one in filled]), strict=True):
        name = story.slot.story or default
        story_id = story.slot.story_id or (f"{prefix}/{name}" if name else prefix)
        if (story.slot.date, story_id) in seen:
            raise ValueError(f"two of its stories would both be {name}; rename one")
        seen.add((story.slot.date, story_id))
        yield story_id, story


def _records(story_id: str, story: Story, language: str | None) -> list[Record]:
    slot = story.slot
    shared = EMPTY_RECORD | {
        "story_id": story_id,
        "language": language,
        "kind": slot.kind or "story",
        "title": slot.title,
        "channel": slot.channel,
        "programme": slot.programme,
        "media_uri": slot.media_uri,
    }
    return [{**shared, **vars(one), "sentence_index": index} for index, one in enumerate(story.sentences)]


def _notes(story_id: str, story: Story) -> list[str]:
    if not any(sentence.text for sentence in story.sentences):
        return [f"{story_id} has no speech"]
    if story.slot.story == UNLISTED:
        outside = counted(len(story.sentences), "sentence")
        return [f"{outside} outside the rundown's stories, kept as {story_id}"]
    return []
