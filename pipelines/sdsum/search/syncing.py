"""Bringing an index, of either engine, in step with a dataset.

Nothing is remembered between runs. Each compares the index's stamps with the dataset's dates and sends the
difference, which also resumes a stopped run and refills a dropped or restored index.
"""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import pyarrow as pa

from sdsum.console import counted, progress
from sdsum.dataset.layout import Dataset
from sdsum.dataset.schema import SCHEMA
from sdsum.search.documents import Source, read_rows, stamp
from sdsum_core.errors import SdsumError, UsageError

type Counts = dict[datetime.date, dict[Source, int]]


class DateChange(NamedTuple):
    date: datetime.date
    source: Source
    rows: pa.Table  # the stories to add or replace
    deleted: list[str]  # the ids of those to delete


class Refusal(NamedTuple):
    date: datetime.date
    story_id: str
    is_deletion: bool
    reason: str


class SyncedIndex(Protocol):
    # A cache belongs to one dataset and can be filled again, so it keeps nothing that is in doubt.
    is_cache: bool

    def counts(self) -> Counts:
        """Return how many documents each date has from each source."""

    def sources(self, date: datetime.date) -> dict[str, Source]:
        """Return the source of each of a date's documents, by story id."""

    def apply(self, changes: Iterable[DateChange]) -> list[Refusal]:
        """Make the changes, let searches see them, and return the stories that could not be changed."""


@dataclass
class SyncReport:
    changed_dates: int = 0
    unchanged_dates: int = 0
    sent: int = 0
    deleted: int = 0
    taken: int = 0  # stories not sent, since another dataset's have their ids
    foreign: int = 0  # other datasets' stories in the index
    faults: list[str] = field(default_factory=list)  # refused stories, and dates that could not be read


@dataclass
class Sync:
    dataset: Dataset
    identity: str
    index: SyncedIndex
    force: bool = False
    report: SyncReport = field(default_factory=SyncReport)

    def run(self, tokens: Mapping[datetime.date, str]) -> SyncReport:
        """Send what differs from `tokens`, the dataset's `dates()`, and return what was done."""
        counts = self.index.counts()
        ours = {date: mine for date, found in counts.items() if (mine := self._ours(found))}
        gone = sorted(ours.keys() - tokens.keys())
        if gone and not (self.force or self.index.is_cache):
            self._refuse_partial_copy(gone, len(ours))
        changed = [date for date, token in tokens.items() if not _in_step(ours.get(date, {}), token)]

        report = self.report
        report.changed_dates, report.unchanged_dates = len(changed) + len(gone), len(tokens) - len(changed)
        report.foreign = _total(counts) - _total(ours)
        if not report.changed_dates:
            return report
        with progress("Indexing", report.changed_dates) as advance:

            def changes() -> Iterator[DateChange]:
                for date in [*gone, *reversed(changed)]:  # the latest news becomes searchable first
                    held = self.index.sources(date) if date in counts else {}
                    change = self._change(date, tokens.get(date), held)
                    report.sent += len(change.rows)
                    report.deleted += len(change.deleted)
                    if change.rows or change.deleted:
                        yield change
                    advance(1)

            for date, story_id, is_deletion, reason in self.index.apply(changes()):
                report.faults.append(f"{date} {story_id[:100]!r}: refused by the server ({reason})")
                report.sent -= not is_deletion
                report.deleted -= is_deletion
        return report

    def _ours(self, counts: dict[Source, int]) -> dict[Source, int]:
        return {source: count for source, count in counts.items() if source.dataset == self.identity}

    def _refuse_partial_copy(self, gone: list[datetime.date], indexed: int) -> None:
        unexplained = set(gone) - {date for date, _ in self.dataset.withdrawn()}
        if 2 * len(unexplained) > indexed:
            raise UsageError(
                f"{self.dataset.root} lacks {len(unexplained):,} of the {counted(indexed, 'date')} "
                "that it has in the index, so nothing was changed. If they are to be deleted, add --force."
            )

    def _change(self, date: datetime.date, token: str | None, held: dict[str, Source]) -> DateChange:
        """Return how a date differs. `token` is older than the rows, so a rewrite meanwhile is seen later."""
        try:
            rows = SCHEMA.empty_table() if token is None else read_rows(self.dataset, date)
        except (SdsumError, OSError) as error:
            self.report.faults.append(str(error))
            rows = SCHEMA.empty_table()
            if not self.index.is_cache:  # the date's old documents stay, unless they were withdrawn
                withdrawn = self.dataset.withdrawn()
                held = {story_id: held[story_id] for story_id in held if (date, story_id) in withdrawn}
        source = Source(self.identity, stamp(token or "", len(rows)))
        if held and rows:
            wanted = [self._replaces(source, held.pop(id, None)) for id in rows["story_id"].to_pylist()]
            rows = rows if all(wanted) else rows.filter(wanted)
        return DateChange(
            date, source, rows, [id for id, old in held.items() if old.dataset == self.identity]
        )

    def _replaces(self, new: Source, old: Source | None) -> bool:
        """Return whether to send a story, and count it if the index has another dataset's in its place."""
        if old is None or old.dataset == self.identity:
            return new != old
        self.report.foreign -= self.force
        self.report.taken += not self.force
        return self.force


def _in_step(counts: dict[Source, int], token: str) -> bool:
    return len(counts) == 1 and all(source.stamp == stamp(token, count) for source, count in counts.items())


def _total(counts: Counts) -> int:
    return sum(sum(by_source.values()) for by_source in counts.values())
