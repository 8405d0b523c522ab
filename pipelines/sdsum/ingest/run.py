"""Takes each transcript to the archive, and tells what became of it."""

import contextlib
import dataclasses
import datetime
import functools
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Literal

from sdsum.console import counted
from sdsum.ingest import names
from sdsum.ingest.archive import Archive, Origin, StoryKey
from sdsum.ingest.audio import Audio
from sdsum.ingest.rows import read_rows
from sdsum.ingest.rundown import Rundown, Slot
from sdsum.ingest.speech import Recording, letters
from sdsum.ingest.stories import UNLISTED, Labels, Record, Story, records_of, stories_of
from sdsum.ingest.transcripts import MAX_TRANSCRIPT_BYTES, SUFFIXES, is_table, read_transcript
from sdsum.input.listing import Scope
from sdsum.storage import File, is_local, storage_for
from sdsum.tables.reader import TableError, encoding_fault
from sdsum_core.inputs import Sentence

_HEAD_BYTES = 1 << 20
_EXCERPT = 300  # letters from each end


@dataclass(frozen=True)
class Options:
    encoding: str = "utf-8"
    date: datetime.date | None = None
    channel: str | None = None
    programme: str | None = None
    rundown: Rundown | None = None
    audio: Audio | None = None


@dataclass(frozen=True)
class Outcome:
    state: Literal["written", "unchanged", "passed over", "set aside"]
    notes: Sequence[str] = ()
    story_count: int = 0
    gone: frozenset[StoryKey] = frozenset()


def list_transcripts(paths: Iterable[str], rundown: str | None) -> list[File]:
    """Of several formats of one recording, the one that tells the most comes first."""
    files = [file for file in Scope.of(paths, SUFFIXES).files() if file.path != rundown]
    transcribed = {names.parts(file.path) for file in files if names.suffix(file.path) in SUFFIXES}
    # `news/*` matches the media too.
    files = [f for f in files if names.suffix(f.path) in SUFFIXES or names.parts(f.path) not in transcribed]
    return sorted(files, key=lambda file: (names.parts(file.path), names.rank(file.path, SUFFIXES)))


def ingest_all(files: Iterable[File], archive: Archive, options: Options) -> Iterator[Outcome]:
    """A fault of a transcript sets it aside; a fault of the output, such as a full disk, ends the run."""
    seen: set[str] = set()
    for file in files:
        try:
            yield _Transcript(file, archive, options).ingest(seen)
        except UnicodeError:
            yield Outcome("set aside", [encoding_fault(options.encoding, "--encoding")])
        except (ValueError, TableError) as error:
            yield Outcome("set aside", [str(error).removeprefix(f"{file.path}: ")])
        seen.add(_real(file.path))


def _real(path: str) -> str:
    """A folder that is reached through a link is still the same folder."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if is_local(path) else path


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"cannot be read: {error}") from None


@dataclass(frozen=True)
class _Transcript:
    file: File
    archive: Archive
    options: Options

    def ingest(self, seen: set[str]) -> Outcome:
        with _reading(), self._open() as stream:
            head = stream.read(_HEAD_BYTES)
            table = is_table(head, names.suffix(self.file.path), self.options.encoding)
            if not table and self.file.size > MAX_TRANSCRIPT_BYTES:
                raise ValueError(f"it is past the limit of {MAX_TRANSCRIPT_BYTES >> 20} MB; split it")
            digest = hashlib.sha256(head)
            while more := stream.read(_HEAD_BYTES):
                digest.update(more)
        origin = Origin(_real(self.file.path), digest.hexdigest(), self._date_if_known())
        made = self.archive.made_from(origin)
        if made and all(self._still_holds(stored.origin, len(made)) for stored in made):
            return Outcome("unchanged")
        return self._ingest_table(origin) if table else self._ingest_speech(origin, seen)

    def _ingest_speech(self, origin: Origin, seen: set[str]) -> Outcome:
        with _reading(), self._open() as stream:
            recordings = read_transcript(stream.read(), names.suffix(self.file.path), self.options.encoding)
        paths = self._paths_of(recordings)
        said = letters("".join(span.text for one in recordings for track in one.tracks for span in track))
        excerpt = said[:_EXCERPT] + said[_EXCERPT:][-_EXCERPT:]
        origin = dataclasses.replace(origin, options=self._options(paths), recordings=paths, excerpt=excerpt)
        if (other := self.archive.other_format(origin)) and other.origin.source in seen:
            return Outcome("passed over")

        name = self.archive.name_for(origin)
        stories: dict[StoryKey, list[Record]] = {}
        given, notes = [], []
        for recording, path in zip(recordings, paths, strict=True):
            prefix = name if len(recordings) == 1 else f"{name}/{path.rpartition('/')[2]}"
            for story, labels in self._stories(recording, path, prefix):
                key = labels.broadcast_date, labels.story_id
                if key in stories:
                    raise ValueError(f"two of its stories would both be {labels.story_id}; rename one")
                stories[key] = list(records_of(story, labels))
                given += [key] if story.slot and story.slot.story_id else []
                notes += self._notes(story, labels)
        self.archive.check_unclaimed(name, given)
        written, gone = self.archive.write(name, origin, self.archive.revised(name, stories), given)
        return Outcome("written", notes, len(written), frozenset(gone))

    def _stories(self, recording: Recording, path: str, prefix: str) -> Iterator[tuple[Story, Labels]]:
        options = self.options
        stories = stories_of(recording, self._slots(path))
        address = None
        if options.audio:
            with _reading():
                address, measure = options.audio.measured(path)
            stories = [story._replace(sentences=measure(story.sentences)) for story in stories]
        for story in stories:
            slot = story.slot
            labels = Labels(
                story_id=slot.story_id or f"{prefix}/{slot.story}" if slot else prefix,
                broadcast_date=(slot and slot.date) or self._date(path),
                language=recording.language,
                channel=(slot and slot.channel) or options.channel,
                programme=(slot and slot.programme) or options.programme,
                media_uri=(slot and slot.media_uri) or address,
            )
            yield story, labels

    def _notes(self, story: Story, labels: Labels) -> list[str]:
        if not story.sentences:
            return [f"{labels.story_id} has no speech"]
        if story.slot and story.slot.story == UNLISTED:
            outside = counted(len(story.sentences), "sentence")
            return [f"{outside} outside the rundown's stories, kept as {labels.story_id}"]
        if self.options.rundown and not story.slot:
            return [f"not in the rundown, so kept whole as {labels.story_id}"]
        return []

    def _ingest_table(self, origin: Origin) -> Outcome:
        if self._slots(self.file.path):
            raise ValueError("its rows already have a story_id; take it out of the rundown")
        records: Iterable[Record] = self._rows()
        paths = [self.file.path]
        if self.options.audio:
            records = list(records)
            paths = self._measure_rows(records, self.options.audio)
        origin = dataclasses.replace(origin, options=self._options(paths), recordings=tuple(paths))
        written, gone = self.archive.write(self.archive.name_for(origin), origin, records)
        return Outcome("written", (), len(written), frozenset(gone))

    def _rows(self) -> Iterator[Record]:
        date = functools.cache(lambda: self._date(self.file.path))
        with _reading(), self._open() as stream:
            for record in read_rows(stream, self.file.path, self.options.encoding, date):
                record["channel"] = record["channel"] or self.options.channel
                record["programme"] = record["programme"] or self.options.programme
                yield record

    def _measure_rows(self, records: list[Record], audio: Audio) -> list[str]:
        """A story's audio is named by its `media_uri`, or else as the table is. Returns those names."""
        stories: dict[str, dict[StoryKey, list[Record]]] = defaultdict(lambda: defaultdict(list))
        for record in sorted(records, key=lambda record: record["sentence_index"]):
            named = record["media_uri"] if audio.matches(record["media_uri"] or "/") else self.file.path
            stories[named][record["broadcast_date"], record["story_id"]].append(record)
        for path, recorded in stories.items():
            with _reading():
                _, measure = audio.measured(path)
            for rows in recorded.values():
                sentences = [
                    Sentence("", row["start_s"], row["end_s"], features=row["features"]) for row in rows
                ]
                for row, sentence in zip(rows, measure(sentences), strict=True):
                    row["features"] = sentence.features
        return list(stories)

    def _open(self) -> IO[bytes]:
        return storage_for(self.file.path).open(self.file.path)

    def _paths_of(self, recordings: Sequence[Recording]) -> tuple[str, ...]:
        """Where a transcript holds several recordings, each goes by its own name, as if it lay beside it."""
        if len(recordings) == 1:
            return (self.file.path,)
        folder = self.file.path.rpartition("/")[0]
        stems = [names.stem(recording.name or "") for recording in recordings]
        if not all(stems) or len(set(stems)) < len(stems):
            stems = [f"{stem or 'recording'}-{number}" for number, stem in enumerate(stems, 1)]
        return tuple(f"{folder}/{stem}" for stem in stems)

    def _slots(self, path: str) -> list[Slot]:
        return self.options.rundown.slots(path) if self.options.rundown else []

    def _date(self, path: str) -> datetime.date:
        if self.options.date:
            return self.options.date
        with contextlib.suppress(ValueError):
            return names.date_in(names.stem(path))
        return names.date_in(names.stem(self.file.path))

    def _date_if_known(self) -> str | None:
        with contextlib.suppress(ValueError):
            return str(self._date(self.file.path))
        return None

    def _still_holds(self, earlier: Origin, file_count: int) -> bool:
        """An option left out changes nothing, nor does a rundown or an audio folder with only newer files."""
        given = self._options(earlier.recordings)
        if self.options.audio and "--audio" not in given | dict(earlier.options):
            return False
        return earlier.file_count == file_count and given.items() <= earlier.options.items()

    def _options(self, paths: Sequence[str]) -> dict[str, str]:
        options = self.options
        audio = options.audio
        given = {
            "--date": options.date,
            "--encoding": options.encoding != "utf-8" and options.encoding,
            "--channel": options.channel,
            "--programme": options.programme,
            "--rundown": [slot._replace(line=0) for path in paths for slot in self._slots(path)],
            "--audio": audio and [file for path in paths for file in audio.matches(path)],
        }
        return {
            name: hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
            for name, value in given.items()
            if value
        }
