"""Searching a dataset through its cached index, which is built and refreshed as needed."""

import calendar
import datetime
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import tantivy

from sdsum.console import note
from sdsum.dataset.layout import Dataset
from sdsum.search import clauses
from sdsum.search.documents import without_bookkeeping
from sdsum.search.hits import Hit, hits_of
from sdsum.search.local.cache import Cache
from sdsum.search.local.index import LocalIndex, stored
from sdsum.search.local.schema import to_query
from sdsum.search.queries import Query
from sdsum.search.syncing import Sync, SyncReport
from sdsum.storage import is_local
from sdsum_core.errors import SdsumError

# A local dataset of up to this many dates is listed before every search. Any other is listed less often.
FEW_DATES = 100
_PAUSE_TO_LISTING = 50  # so that listing takes 2% of the time
SHORTEST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 60.0


class Period(NamedTuple):
    first: datetime.date
    last: datetime.date
    hits: int


class Results(NamedTuple):
    hits: list[Hit]  # those that `offset` and `limit` ask for
    total: int
    complete: int  # of the total, those that hold every word
    unit: Literal["day", "month", "year"]
    over_time: list[Period]  # the complete hits or, if there are none, all; with the empty periods


@dataclass(frozen=True)
class Snapshot:
    """The index as it was after one refresh."""

    searcher: tantivy.Searcher
    tokens: dict[datetime.date, str]
    manifest: dict[str, Any] | None
    report: SyncReport

    @cached_property
    def channels(self) -> list[str]:
        return sorted(name for name, _ in self.searcher.terms_with_prefix("channel", ""))

    @cached_property
    def programmes(self) -> list[str]:
        return sorted(name for name, _ in self.searcher.terms_with_prefix("programme", ""))


class Searcher:
    """Searches of one dataset. It may be kept for as long as a server runs, and shared by threads."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._cache = Cache.of(dataset.root)
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._listed_at, self._pause_s = 0.0, _LONGEST_PAUSE_S

    def search(self, query: Query) -> Results:
        """Return a page of hits. Each is checked against the dataset, so none is withdrawn or pruned."""
        snapshot = self.current()
        try:
            results = _search(snapshot, query)
        except BaseException as error:
            if not _is_damage(error):
                raise
            return _search(self.refresh(rebuild=True), query)
        dates = {datetime.date.fromisoformat(hit.document["broadcast_date"]) for hit in results.hits}
        if all(self._token(date) == snapshot.tokens.get(date) for date in dates):
            return results
        return _search(self.refresh(), query)

    def current(self) -> Snapshot:
        """Return the index, refreshed unless the dataset is large and was listed a moment ago."""
        snapshot = self._snapshot
        if snapshot is None or (len(snapshot.tokens) <= FEW_DATES and is_local(self._dataset.root)):
            return self.refresh()
        return snapshot if time.monotonic() - self._listed_at < 2 * self._pause_s else self.refresh()

    def refresh(self, rebuild: bool = False) -> Snapshot:
        """Bring the index in step with the dataset, and return it."""
        with self._lock, self._cache.locked():
            try:
                self._snapshot = self._refreshed(rebuild)
            except BaseException as error:
                if not _is_damage(error):
                    raise
                self._snapshot = self._rebuilt()
            self._listed_at = time.monotonic()
            return self._snapshot

    @contextmanager
    def refreshing(self) -> Iterator[None]:
        """Keep the index fresh from a thread, so that a server's searches need not wait for that."""
        stopped = threading.Event()

        def keep_fresh() -> None:
            while not stopped.wait(self._pause_s):
                with suppress(SdsumError, OSError):  # the next search meets the fault, and reports it
                    self.refresh()

        self.refresh()
        threading.Thread(target=keep_fresh, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def _refreshed(self, rebuild: bool) -> Snapshot:
        started = time.monotonic()
        identity, tokens = self._dataset.identity(), self._dataset.dates()
        pause_s = max((time.monotonic() - started) * _PAUSE_TO_LISTING, SHORTEST_PAUSE_S)
        self._pause_s = min(self._pause_s, pause_s)  # by the quickest listing, since others were held up

        manifest = None if rebuild else self._cache.checked_manifest(identity)
        old = self._snapshot
        if old and manifest and (old.manifest, old.tokens) == (manifest, tokens) and not old.report.faults:
            return old
        if manifest is None and tokens:
            note(f"Building the search index in {self._cache.folder}. Later searches use it.")
        index = LocalIndex(self._cache, identity, empty=manifest is None)
        report = Sync(self._dataset, identity, index).run(tokens)
        return Snapshot(index.searcher(), tokens, self._cache.checked_manifest(identity), report)

    def _rebuilt(self) -> Snapshot:
        try:
            return self._refreshed(rebuild=True)
        except BaseException as error:
            if not _is_damage(error):
                raise
            raise SdsumError(
                f"{self._cache.folder}: the search index can't be written ({error}); "
                "make room there, or set XDG_CACHE_HOME to another folder"
            ) from error

    def _token(self, date: datetime.date) -> str | None:
        file = self._dataset.storage.stat(self._dataset.partition_path(date))
        return file.version if file else None


def _is_damage(error: BaseException) -> bool:
    """tantivy raises ValueError for a bad file, or panics, which has no class that can be imported."""
    if isinstance(error, SdsumError):
        return False
    return isinstance(error, ValueError | KeyError) or type(error).__name__ == "PanicException"


def _search(snapshot: Snapshot, query: Query) -> Results:
    if not snapshot.tokens or not query.words:
        return Results([], 0, 0, "day", [])
    searcher, ranked = snapshot.searcher, to_query(clauses.ranked(query))
    found = searcher.search(ranked, query.limit, offset=query.offset, weight_by_field="recency")
    scored = ((without_bookkeeping(stored(searcher, address)), score) for score, address in found.hits)
    hits = hits_of(query, scored)
    total = found.count  # type: ignore[attr-defined]

    first = max(next(iter(snapshot.tokens)), query.since or datetime.date.min)
    last = min(next(reversed(snapshot.tokens)), query.until or datetime.date.max)
    days = (last - first).days
    unit: Literal["day", "month", "year"] = "day" if days < 100 else "month" if days < 12 * 366 else "year"

    def counts(matching: tantivy.Query) -> dict[int, int]:
        answer = searcher.aggregate(matching, {"hits": {"terms": {"field": unit, "size": 10_000}}})
        return {int(bucket["key"]): bucket["doc_count"] for bucket in answer["hits"]["buckets"]}

    complete = counts(to_query(clauses.complete(query))) if total else {}
    by_start = complete or (counts(ranked) if total else {})
    over_time = [Period(a, b, by_start.get(a.toordinal(), 0)) for a, b in _periods(first, last, unit)]
    return Results(hits, total, sum(complete.values()), unit, over_time)


@lru_cache(maxsize=32)
def _periods(
    first: datetime.date, last: datetime.date, unit: str
) -> list[tuple[datetime.date, datetime.date]]:
    """Return the first and last day of each day, month or year from `first` to `last`."""
    if unit == "day":
        return [
            (day, day)
            for day in map(datetime.date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
        ]
    years = range(first.year, last.year + 1)
    if unit == "year":
        return [(datetime.date(year, 1, 1), datetime.date(year, 12, 31)) for year in years]
    starts = [datetime.date(year, month, 1) for year in years for month in range(1, 13)]
    months = [(start, start.replace(day=calendar.monthrange(start.year, start.month)[1])) for start in starts]
    return [(start, end) for start, end in months if start <= last and first <= end]
