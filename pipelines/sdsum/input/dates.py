"""What the input holds on each date, worked out from the digests of its files."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from sdsum.input.date_records import DateRecords, add_up, date_of, days_of
from sdsum.input.faults import Reject
from sdsum.input.reading import FileDigest
from sdsum.input.records import SENTENCES

MAX_DATE_BYTES = 1 << 30


class DateInput(NamedTuple):
    day: int
    digest: int = 0  # what the digests of its usable records add up to
    size: int = 0  # in bytes, decoded
    sentences: int = 0
    references: int = 0
    damaged: frozenset[str] = frozenset()  # files whose records are not to be used

    @property
    def cost(self) -> int:
        """The rough work of summarising it, in bytes: even a date with one sentence has a file to write."""
        return self.size + 8_000

    def usable(self, packed: Iterable[DateRecords]) -> list[DateRecords]:
        return [records for records in packed if self.damaged.isdisjoint(records.files)]


def dates_of(files: Sequence[FileDigest], wanted: Container[int]) -> tuple[list[DateInput], list[Reject]]:
    """Return the wanted dates that sound files hold, in order, and rejects for those that are too large."""
    sound = [file for file in files if not file.fault]
    damaged: dict[int, set[str]] = {}
    for file in files:
        for day in days_of(file.totals) if file.fault else ():
            damaged.setdefault(day, set()).add(file.path)
    spoken = dict(add_up(f.totals for f in sound if f.source.kind == SENTENCES)[["day", "records"]].tolist())
    dates, rejects = [], []
    for day, digest, records, size in add_up(file.totals for file in sound).tolist():
        if day not in wanted:
            continue
        if size > MAX_DATE_BYTES:
            when = date_of(day)
            reason = f"{when} has more than {MAX_DATE_BYTES >> 20:,} MiB of input; divide it among runs"
            rejects += [Reject(file.path, reason, when) for file in sound if day in days_of(file.totals)]
        else:
            sentences = spoken.get(day, 0)
            unusable = frozenset(damaged.get(day, ()))
            dates.append(DateInput(day, digest, size, sentences, records - sentences, unusable))
    return dates, rejects
