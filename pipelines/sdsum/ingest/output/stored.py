"""What is known of each Avro file in the output folder."""

import datetime
import json
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self, cast

import fastavro

from sdsum.ingest.fingerprints import MOST_CHARS, Fingerprint
from sdsum.ingest.records import Record
from sdsum.ingest.rundown import LABELS
from sdsum.input import ingested
from sdsum.storage import File, storage_for
from sdsum_core.errors import SdsumError

FORMAT_VERSION = 2
HEADER_KEY = "sdsum.ingest"


@dataclass(frozen=True)
class Header:
    """Where an Avro file came from. It is stored in the file, so the two are replaced together."""

    source: str  # the transcript's absolute path
    digest: str  # of its content
    date: str | None  # from an option or its path
    options: Mapping[str, str]  # a digest of what each one gave
    recordings: Sequence[str]  # the names that the rundown and the audio were searched for
    file_count: int = 1  # how many dates it has
    modified: str | None = None  # the transcript's time of last change, which renaming keeps
    rundown: str | None = None  # a digest of the whole rundown that listed it
    listed_labels: Sequence[str] = LABELS  # those that a rundown gave, if there was one
    outdates: Mapping[str, str] = field(default_factory=dict)  # earlier deliveries' digests, by their paths
    retires: Mapping[str, str] = field(default_factory=dict)  # the versions of Avro files to be emptied
    confidence: Mapping[str, float] = field(default_factory=dict)  # the finder's, by story id
    version: int = FORMAT_VERSION

    @classmethod
    def parse(cls, fields: Mapping[str, object]) -> Self:
        return cls(**{name: fields[name] for name in cls.__dataclass_fields__ if name in fields})  # type: ignore[arg-type]


class Contents(NamedTuple):
    """What matching needs to know of an Avro file's records."""

    records: int
    channel: str | None
    programme: str | None
    sketch: str  # of its speech
    id_hashes: Sequence[int]  # of the story ids that a rundown or a table chose

    @classmethod
    def of(cls, records: Iterable[Record], name: str) -> tuple[Self, set[str]]:
        """Return the contents of the file with this name, and the ids of its stories."""
        counts: Counter[tuple[str, str | None, str | None]] = Counter()
        texts, size = [], 0
        for record in records:
            counts[record["story_id"], record["channel"], record["programme"]] += 1
            if size <= MOST_CHARS:  # a table may be huge
                texts.append(record["text"])
                size += len(record["text"]) + 1
        ids = {story_id for story_id, _, _ in counts}
        contents = cls(
            records=counts.total(),
            channel=_only({channel for _, channel, _ in counts}),
            programme=_only({programme for _, _, programme in counts}),
            sketch=Fingerprint(texts).sketch.hex(),
            id_hashes=sorted(id_hash(one) for one in ids if not f"{one}/".startswith(f"{name}/")),
        )
        return contents, ids


class StoredFile(NamedTuple):
    key: str  # "DATE/NAME.avro"
    version: str  # of the file in its storage
    header: Header
    contents: Contents
    is_table: bool
    formerly: Sequence[str]  # the keys of the files that held this recording before

    @property
    def date(self) -> datetime.date:
        return datetime.date.fromisoformat(self.key[:10])

    @property
    def name(self) -> str:
        return self.key[11:].removesuffix(".avro")

    def to_json(self) -> str:
        return json.dumps(self._replace(header=vars(self.header)))  # type: ignore[arg-type]

    @classmethod
    def from_json(cls, line: str) -> Self:
        key, version, header, contents, is_table, formerly = json.loads(line)
        return cls(key, version, Header(**header), Contents(*contents), is_table, formerly)


@dataclass(frozen=True)
class StoredDelivery:
    """The Avro files, one for each date, that one content at one path gave."""

    files: tuple[StoredFile, ...]

    @property
    def header(self) -> Header:
        return self.files[0].header

    @property
    def name(self) -> str:
        return self.files[0].name

    @property
    def is_table(self) -> bool:
        return self.files[0].is_table

    @property
    def is_complete(self) -> bool:
        """Whether all its files are there, which they are not after a stopped run."""
        return len(self.files) == self.header.file_count

    @property
    def date(self) -> datetime.date | None:
        """The date that an option or its path gave it."""
        return datetime.date.fromisoformat(self.header.date) if self.header.date else None

    @property
    def dates(self) -> set[datetime.date]:
        return {stored.date for stored in self.files}


def latest(deliveries: Iterable[StoredDelivery]) -> StoredDelivery | None:
    return max(deliveries, key=lambda delivery: max(delivery.dates), default=None)


def id_hash(story_id: str) -> int:
    return zlib.crc32(story_id.encode(errors="surrogatepass"))


def metadata_of(header: Header, contents: ingested.FileContents) -> dict[str, str]:
    return {HEADER_KEY: json.dumps(vars(header)), **contents.to_header()}


def read_stored(file: File, key: str) -> StoredFile | None:
    """Return what the file holds, or None if it is damaged or not ingest's."""
    with storage_for(file.path).open(file.path) as stream:
        try:
            reader = fastavro.reader(stream)
            fields = json.loads(reader.metadata[HEADER_KEY])
            if fields["version"] > FORMAT_VERSION:
                raise SdsumError(
                    f"{file.path}: a later release of sdsum wrote it; upgrade, or use another --output"
                )
            contents, _ = Contents.of(cast(Iterable[Record], reader), key[11:].removesuffix(".avro"))
            if fields["version"] == 1:  # it kept an excerpt of each transcript, and none of a table
                is_table = not fields["excerpt"] and bool(contents.id_hashes)
                stored = StoredFile(key, file.version, Header.parse(fields), contents, is_table, ())
                return stored if contents.records else None
            note = ingested.FileContents.parse(reader.metadata[ingested.HEADER_KEY])
        except SdsumError, OSError:
            raise
        except Exception:  # fastavro has no error of its own for damage
            return None
    stored = StoredFile(key, file.version, Header.parse(fields), contents, not note.recording, note.formerly)
    return stored if contents.records == note.records else None


def read_confidences(paths: Iterable[str]) -> dict[str, float]:
    """Return the finder's confidence in each story of these files that it found."""
    found: dict[str, float] = {}
    for path in paths:
        with storage_for(path).open(path) as stream:
            found |= json.loads(fastavro.reader(stream).metadata[HEADER_KEY]).get("confidence", {})
    return found


def _only(labels: Collection[str | None]) -> str | None:
    return next(iter(labels)) if len(labels) == 1 else None
