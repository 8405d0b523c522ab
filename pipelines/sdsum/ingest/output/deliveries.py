"""A file as it comes now, and as it was stored before."""

import datetime
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sdsum.ingest.converting import NAME_MARK, Converted, Part, Task
from sdsum.ingest.dates import date_or_none
from sdsum.ingest.fingerprints import Fingerprint
from sdsum.ingest.options import Options
from sdsum.ingest.output.stored import Header, StoredFile
from sdsum.ingest.records import Record
from sdsum.storage import File, is_local, storage_for


@dataclass(frozen=True)
class Delivery:
    """A file that has been read, and has yet to be stored."""

    task: Task
    converted: Converted
    options: Options

    @functools.cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.of(self._unlabelled())

    @functools.cached_property
    def labels(self) -> tuple[str | None, str | None]:
        """Its channel and programme."""
        first = next(self._unlabelled())
        return first["channel"] or self.options.channel, first["programme"] or self.options.programme

    @functools.cached_property
    def dates(self) -> set[datetime.date]:
        """Those of its dates that are known."""
        return set(filter(None, map(self._known_date, self.converted.parts)))

    @property
    def takes_date_from_path(self) -> bool:
        """Whether nothing but its path gives it a date."""
        dated = self.options.date or self.options.date_pattern
        return not dated and not all(part.date for part in self.converted.parts)

    def parts_by_date(self, kept_date: datetime.date | None) -> dict[datetime.date, list[Part]]:
        """Return its parts under their dates, or raise ValueError if one has none."""
        dated: dict[datetime.date, list[Part]] = {}
        for part in self.converted.parts:
            date = (
                part.date or kept_date or self._known_date(part) or self.options.date_of(self.task.file.path)
            )
            dated.setdefault(date, []).append(part)
        return dated

    def records(self, parts: Iterable[Part], date: datetime.date, name: str) -> Iterator[Record]:
        """Yield the records of these parts, with the labels that the options give."""
        options = self.options
        for part in parts:
            address = self.converted.audio_addresses.get(part.recording)
            media_url = options.media_url and functools.cache(options.media_url.of)
            for record in part.records:
                record["broadcast_date"] = date
                if record["story_id"].startswith(NAME_MARK) and not self.task.is_table:
                    record["story_id"] = name + record["story_id"][1:]
                channel = record["channel"] = record["channel"] or options.channel
                programme = record["programme"] = record["programme"] or options.programme
                if not record["media_uri"]:
                    record["media_uri"] = (
                        media_url(part.recording, date, channel, programme) if media_url else address
                    )
                yield record

    def _unlabelled(self) -> Iterator[Record]:
        return itertools.chain.from_iterable(part.records for part in self.converted.parts)

    def _known_date(self, part: Part) -> datetime.date | None:
        options = self.options
        return part.date or options.date_or_none(part.recording) or options.date_or_none(self.task.file.path)


@dataclass(frozen=True)
class Earlier:
    """An earlier delivery: the Avro files, one for each date, that one content at one path gave."""

    files: tuple[StoredFile, ...]

    @property
    def header(self) -> Header:
        return self.files[0].header

    @property
    def name(self) -> str:
        return self.files[0].name

    @property
    def date(self) -> datetime.date | None:
        """The date that an option or its path gave it."""
        return datetime.date.fromisoformat(self.header.date) if self.header.date else None

    @property
    def dates(self) -> set[datetime.date]:
        return {stored.date for stored in self.files}


@dataclass
class Sources:
    """The transcripts of this run, by their real paths."""

    digests: dict[str, str] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)

    def is_gone(self, header: Header) -> bool:
        """Return whether the transcript is no longer at its path.

        Other content counts as that only under a dated name, since `latest.srt` changes every day.
        """
        if header.source in self.digests:
            return self.has_changed(header) and bool(date_or_none(header.source))
        try:
            return not storage_for(header.source).stat(header.source)
        except OSError:
            return False

    def has_changed(self, header: Header) -> bool:
        """Return whether this run found other content at the transcript's path."""
        return self.digests.get(header.source, header.digest) != header.digest


def as_deliveries(files: Sequence[StoredFile]) -> list[Earlier]:
    grouped: dict[object, list[StoredFile]] = {}
    for stored in sorted(files, key=lambda stored: stored.key):
        grouped.setdefault((stored.header.source, stored.header.digest, stored.header.date), []).append(
            stored
        )
    return [Earlier(tuple(group)) for group in grouped.values()]


def modified(file: File) -> str:
    """Return what a rename leaves the same, and a new delivery of the same bytes does not."""
    return file.version.rpartition("-")[0] if is_local(file.path) else file.version
