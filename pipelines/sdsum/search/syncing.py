"""Bringing an index, of either engine, in step with a dataset.

Nothing is remembered between runs. Each compares the index's stamps with the dataset's dates and sends the
difference, which also resumes a stopped run and refills a dropped or restored index.
"""

import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from sdsum.console import counted, progress
from sdsum.dataset.layout import Dataset
from sdsum.search.documents import Document, Source, read_documents, stamp, with_terms
from sdsum_core.errors import SdsumError, UsageError

type Counts = dict[datetime.date, dict[Source, int]]


class Change(NamedTuple):
    date: datetime.date
    story_id: str
    document: Document | None  # None deletes the story


class ChangeResult(NamedTuple):
    change: Change
    refusal: str | None = None  # why the change was not made


class SyncedIndex(Protocol):
    # A cache belongs to one dataset and can be filled again, so it keeps nothing that is in doubt.
    is_cache: bool

    def counts(self) -> Counts:
        """Return how many documents each date has from each source."""

    def sources(self, date: datetime.date) -> dict[str, Source]:
        """Return the source of each of a date's documents, by story id."""

    def apply(self, changes: Iterable[Change]) -> Iterator[ChangeResult]:
        """Make the changes. Searches see all of them once the results have been read to the end."""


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

            def changes() -> Iterator[Change]:
                for date in [*gone, *reversed(changed)]:  # the latest news becomes searchable first
                    held = self.index.sources(date) if date in counts else {}
                    yield from self._changes(date, tokens.get(date), held)
                    advance(1)

            for result in self.index.apply(with_terms(changes(), lambda change: change.document)):
                self._record(result)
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

    def _changes(self, date: datetime.date, token: str | None, held: dict[str, Source]) -> Iterator[Change]:
        try:
            documents = [] if token is None else read_documents(self.dataset, self.identity, date, token)
        except (SdsumError, OSError) as error:
            self.report.faults.append(str(error))
            documents = []
            if not self.index.is_cache:  # the date's old documents stay, unless they were withdrawn
                withdrawn = self.dataset.withdrawn()
                held = {story_id: held[story_id] for story_id in held if (date, story_id) in withdrawn}
        for document in documents:
            source = held.pop(document["story_id"], None)
            if source and source.dataset != self.identity:
                if not self.force:
                    self.report.taken += 1
                    continue
                self.report.foreign -= 1
            if source != (document["dataset"], document["stamp"]):
                yield Change(date, document["story_id"], document)
        for story_id, source in held.items():
            if source.dataset == self.identity:
                yield Change(date, story_id, None)

    def _record(self, result: ChangeResult) -> None:
        change, refusal = result
        if refusal:
            story = f"{change.date} {change.story_id[:100]!r}"
            self.report.faults.append(f"{story}: refused by the server ({refusal})")
        elif change.document is None:
            self.report.deleted += 1
        else:
            self.report.sent += 1


def _in_step(counts: dict[Source, int], token: str) -> bool:
    return len(counts) == 1 and all(source.stamp == stamp(token, count) for source, count in counts.items())


def _total(counts: Counts) -> int:
    return sum(sum(by_source.values()) for by_source in counts.values())
