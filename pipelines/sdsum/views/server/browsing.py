"""The pages that browse the archive: the calendar, a day and a story."""

import datetime
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import batched
from typing import Any, NamedTuple

from starlette.requests import Request

from sdsum.dataset.layout import Dataset
from sdsum.search.hits import Hit
from sdsum.search.local.searcher import Searcher
from sdsum.search.queries import MAX_QUERY_CHARS, Query
from sdsum.views.choosing import stories_of, story_of
from sdsum.views.running_order import Programme, running_orders
from sdsum.views.server import parameters
from sdsum.views.server.calendar import Month, months_of, neighbours
from sdsum.views.server.links import SiteLinks
from sdsum.views.server.media_folder import MediaFolder

PARTS_ON_A_PAGE = 300
_DAYS_KEPT = 8


class Page(NamedTuple):
    template: str
    values: dict[str, Any]
    status: int = 200


class Browsing:
    """Days and stories are read from the dataset itself, so what is withdrawn is gone at once."""

    def __init__(self, dataset: Dataset, searcher: Searcher, media: MediaFolder | None) -> None:
        self._dataset, self._searcher, self._media = dataset, searcher, media
        self._read_day = lru_cache(_DAYS_KEPT)(
            lambda date, version: running_orders(stories_of(dataset, date, with_transcripts=False))
        )

    def home(self, request: Request) -> Page:
        dates = self._searcher.current().tokens
        return self._day(next(reversed(dates)), 1) if dates else Page("empty.html", {})

    def calendar(self, request: Request) -> Page:
        dates = self._searcher.current().tokens
        if not dates:
            return Page("empty.html", {})
        years = sorted({date.year for date in dates})
        year = {str(year): year for year in years}.get(request.query_params.get("year") or str(years[-1]))
        if year is None:
            return not_found(
                f"The archive has nothing from that year. It runs from {years[0]} to {years[-1]}."
            )
        values = {"year": year, "years": years, "months": months_of(year, dates), "dates": dates}
        return Page("calendar.html", values | {"first": next(iter(dates)), "last": next(reversed(dates))})

    def day(self, request: Request) -> Page:
        return self._day(parameters.date_in(request.path_params["date"]), parameters.page_number(request))

    def story(self, request: Request) -> Page:
        date, story_id = parameters.optional_date(request, "date"), request.query_params.get("id", "")
        story = story_of(self._dataset, date, story_id) if date else None
        if date is None or story is None:
            return not_found("There is no such story. It may have been withdrawn, or cut anew.", date)
        words = request.query_params.get("q", "")[:MAX_QUERY_CHARS].strip()
        programmes = self._programmes(date)
        parts = next((p.parts for p in programmes if any(part.id == story_id for part in p.parts)), [story])
        parts = [part for part in parts if part.kind == "story" or part.id == story_id]
        place = [part.id for part in parts].index(story_id)
        values = {
            "story": story,
            "date": date,
            "before": parts[place - 1] if place else None,
            "after": parts[place + 1] if place + 1 < len(parts) else None,
            "seconds": parameters.seconds(request),
            "words": words,
            "spans": Hit(Query(words), dict(story.row)).spans if words else lambda text: (),
            "links": SiteLinks(self._media, words),
        }
        return Page("story.html", values)

    def _day(self, date: datetime.date, number: int) -> Page:
        dates, programmes = self._searcher.current().tokens, self._programmes(date)
        pages = list(_in_pages(programmes))
        if number > len(pages):
            return not_found(f"That day has no page {number}.", date)
        before, after = neighbours(date, dates)
        values = {
            "date": date,
            "dates": dates,
            "month": Month.of(date.year, date.month),
            "before": before,
            "after": after,
            "parts": [part for programme in programmes for part in programme.parts],
            "programmes": pages[number - 1],
            "number": number,
            "pages": len(pages),
            "links": SiteLinks(self._media),
        }
        return Page("running_orders.html", values, 200 if programmes else 404)

    def _programmes(self, date: datetime.date) -> list[Programme]:
        file = self._dataset.storage.stat(self._dataset.partition_path(date))
        return self._read_day(date, file.version) if file else []


def not_found(message: str, date: datetime.date | None = None) -> Page:
    return Page("problem.html", {"heading": "Not found", "message": message, "date": date}, 404)


def _in_pages(programmes: Sequence[Programme]) -> Iterator[list[Programme]]:
    """Yield the programmes a page at a time. Only one that is longer than a page is divided."""
    page: list[Programme] = []
    size = 0
    for programme in programmes:
        for parts in batched(programme.parts, PARTS_ON_A_PAGE, strict=False):
            if size + len(parts) > PARTS_ON_A_PAGE:
                yield page
                page, size = [], 0
            page.append(Programme(list(parts)))
            size += len(parts)
    yield page
