"""The index as it was after one refresh, and a search of it."""

import calendar
import datetime
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

import pyarrow as pa
import tantivy

from sdsum.search import clauses
from sdsum.search.clauses import Clause
from sdsum.search.documents import Document, documents_of
from sdsum.search.hits import Hit, hits_of
from sdsum.search.local.packs import Pack
from sdsum.search.local.schema import to_query
from sdsum.search.queries import Query
from sdsum.search.syncing import SyncReport

type Unit = Literal["day", "month", "year"]


class Period(NamedTuple):
    first: datetime.date
    last: datetime.date
    hits: int


class Results(NamedTuple):
    hits: list[Hit]  # those that `offset` and `limit` ask for
    total: int
    complete: int  # of the total, those that hold every word
    unit: Unit
    over_time: list[Period]  # the complete hits or, if there are none, all; with the empty periods


@dataclass(frozen=True)
class Snapshot:
    searcher: tantivy.Searcher
    pack_of: dict[datetime.date, Pack]
    tokens: dict[datetime.date, str]
    manifest: dict[str, Any] | None
    report: SyncReport

    @cached_property
    def channels(self) -> list[str]:
        return self._names("channel")

    @cached_property
    def programmes(self) -> list[str]:
        return self._names("programme")

    def search(self, query: Query) -> Results:
        if not self.tokens or not query.words:
            return Results([], 0, 0, "day", [])
        first = max(next(iter(self.tokens)), query.since or datetime.date.min)
        last = min(next(reversed(self.tokens)), query.until or datetime.date.max)
        days = (last - first).days
        unit: Unit = "day" if days < 100 else "month" if days < 12 * 366 else "year"

        by_start = self._counts(clauses.complete(query), unit)
        complete = sum(by_start.values())
        page, total = self._page(query, complete)
        if total and not complete:
            by_start = self._counts(clauses.ranked(query), unit)
        documents = self._documents([address for _, address in page])
        hits = hits_of(query, zip(documents, (score for score, _ in page), strict=True))
        over_time = [Period(a, b, by_start.get(a.toordinal(), 0)) for a, b in _periods(first, last, unit)]
        return Results(hits, total, complete, unit, over_time)

    def _page(self, query: Query, complete: int) -> tuple[list[tuple[float, tantivy.DocAddress]], int]:
        """Return the scores and addresses that the query asks for, and the number of all its hits."""
        ranked = to_query(clauses.ranked(query))

        def best(among: tantivy.Query) -> Any:
            return self.searcher.search(among, query.limit, offset=query.offset, weight_by_field="recency")

        # Scoring takes most of the time, so it is kept to the better stories if they fill the page.
        if complete >= query.offset + query.limit:
            for better in (clauses.in_title(query), clauses.complete(query)):
                found = best(ranked.and_must_match(tantivy.Query.const_score_query(to_query(better), 0)))
                if len(found.hits) == query.limit:
                    matching = clauses.matching(query)
                    return found.hits, self._count(matching) if matching else complete
        found = best(ranked)
        return found.hits, found.count

    def _count(self, clause: Clause) -> int:
        found: Any = self.searcher.search(to_query(clause), limit=1)
        return found.count

    def _counts(self, clause: Clause, unit: Unit) -> dict[int, int]:
        """Return how many stories match in each period, by the ordinal of its first day."""
        answer = self.searcher.aggregate(
            to_query(clause), {"hits": {"terms": {"field": unit, "size": 10_000}}}
        )
        return {int(bucket["key"]): bucket["doc_count"] for bucket in answer["hits"]["buckets"]}

    def _documents(self, addresses: list[tantivy.DocAddress]) -> list[Document]:
        if not addresses:
            return []
        places: Any = (self.searcher.fast_field_values(name, addresses) for name in ("day", "row"))
        days, numbers = places
        dates = list(map(datetime.date.fromordinal, days))
        rows = [self.pack_of[date].row(date, number) for date, number in zip(dates, numbers, strict=True)]
        return documents_of(dates, pa.concat_tables(rows))

    def _names(self, column: str) -> list[str]:
        packs = set(self.pack_of.values())
        return sorted({name for pack in packs for name in pack.rows[column].unique().to_pylist() if name})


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
