"""A delivery is one content at one path. This is the one that is being ingested."""

import datetime
import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sdsum.ingest.fingerprints import Fingerprint
from sdsum.ingest.options import Options
from sdsum.ingest.output.stored import StoredDelivery
from sdsum.ingest.paths.dates import date_or_none
from sdsum.ingest.records import Record
from sdsum.ingest.tasks import FILE_ID, Converted, Part, Task
from sdsum.storage import is_local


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
    def modified(self) -> str:
        """What a rename leaves the same, and a new copy of the same bytes does not."""
        file = self.task.file
        return file.version.rpartition("-")[0] if is_local(file.path) else file.version

    @property
    def takes_date_from_path(self) -> bool:
        """Whether nothing but its path gives it a date."""
        dated = self.options.date or self.options.date_pattern
        return not dated and not all(part.date for part in self.converted.parts)

    def keeps_date_of(self, earlier: StoredDelivery) -> bool:
        """Return whether an option gave the earlier delivery its date, and nothing has changed it since."""
        return (
            self.takes_date_from_path
            and not self.options.force
            and "--date" in earlier.header.options
            and date_or_none(self.task.source) in (None, date_or_none(earlier.header.source))
        )

    def parts_by_date(self, kept_date: datetime.date | None) -> dict[datetime.date, list[Part]]:
        """Return its parts under their dates, or raise ValueError if one has none."""
        dated: dict[datetime.date, list[Part]] = {}
        for part in self.converted.parts:
            date = part.date or kept_date or self._known_date(part)
            dated.setdefault(date or self.options.date_of(self.task.file.path), []).append(part)
        return dated

    def records(self, parts: Iterable[Part], date: datetime.date, name: str) -> Iterator[Record]:
        """Yield the records of these parts, with the labels that the options give."""
        options = self.options
        media_url = options.media_url and functools.cache(options.media_url.of)
        for part in parts:
            for record in part.records:
                record["broadcast_date"] = date
                if record["story_id"].startswith(FILE_ID) and not self.task.is_table:
                    record["story_id"] = name + record["story_id"][1:]
                channel = record["channel"] = record["channel"] or options.channel
                programme = record["programme"] = record["programme"] or options.programme
                if not record["media_uri"] and media_url:
                    record["media_uri"] = media_url(part.recording, date, channel, programme)
                elif not record["media_uri"]:
                    record["media_uri"] = part.audio_address
                yield record

    def _unlabelled(self) -> Iterator[Record]:
        return itertools.chain.from_iterable(part.records for part in self.converted.parts)

    def _known_date(self, part: Part) -> datetime.date | None:
        options = self.options
        return part.date or options.date_or_none(part.recording) or options.date_or_none(self.task.file.path)
