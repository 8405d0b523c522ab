"""The search page: its form, its hits, and its chart of hits over time."""

from dataclasses import dataclass, replace
from urllib.parse import urlencode

from starlette.requests import Request

from sdsum.dataset.layout import Dataset
from sdsum.search.documents import spoken_sentences, stores_transcripts
from sdsum.search.hits import Hit, Span
from sdsum.search.local.searcher import Searcher
from sdsum.search.queries import MAX_HITS, Query
from sdsum.views.server import parameters
from sdsum.views.server.browsing import Page
from sdsum.views.server.chart import Chart
from sdsum.views.server.links import SiteLinks
from sdsum.views.server.media_folder import MediaFolder
from sdsum.views.stories import KINDS, Line, ShownStory
from sdsum_core.errors import UsageError

HITS_ON_A_PAGE = 10
_FIELDS = ("q", "since", "until", "channel", "programme", "kind")


@dataclass(frozen=True)
class Searching:
    dataset: Dataset
    searcher: Searcher
    media: MediaFolder | None

    def search(self, request: Request) -> Page:
        form = {name: request.query_params.get(name, "").strip() for name in _FIELDS}
        snapshot = self.searcher.current()
        if not snapshot.tokens:
            return Page("empty.html", {})

        def address(**changes: object) -> str:
            return "search?" + urlencode({name: value for name, value in (form | changes).items() if value})

        values = {
            "form": form,
            "words": form["q"],
            "is_filtered": any(form[name] for name in _FIELDS[1:]),
            "snapshot": snapshot,
            "address": address,
            "links": SiteLinks(self.media, form["q"]),
            "results": None,
            "mistake": None,
        }
        if not form["q"]:
            return Page("search.html", values)
        try:
            number = parameters.page_number(request)
            query = _query(request, form, number)
        except UsageError as error:
            return Page("search.html", values | {"mistake": str(error)}, 400)

        form |= {"since": str(query.since or ""), "until": str(query.until or "")}  # as date fields want them
        results = self.searcher.search(query)
        unfiltered = replace(query, since=None, until=None, channels=(), programmes=(), kinds=(), limit=1)
        periods = results.over_time if results.total else []
        values |= {
            "results": results,
            "chart": periods[1:] and Chart.of(periods, results.unit, address(since="", until="")),
            "hits": [_shown(hit) for hit in results.hits],
            "number": number,
            "pages": -(-min(results.total, MAX_HITS) // HITS_ON_A_PAGE),
            "elsewhere": 0 if results.total else self.searcher.search(unfiltered).total,
            "has_transcripts": self._has_transcripts(results.hits),
        }
        return Page("search.html", values)

    def _has_transcripts(self, hits: list[Hit]) -> bool:
        if hits:
            return any(hit.document.get("transcript") for hit in hits)
        return stores_transcripts(self.dataset)


def _query(request: Request, form: dict[str, str], page: int) -> Query:
    kind = form["kind"] or "story"
    if kind not in (*KINDS, "all"):
        raise UsageError(f"{kind!r} is not a kind; the kinds are {', '.join(KINDS)} and all")
    return Query(
        form["q"],
        since=parameters.optional_date(request, "since"),
        until=parameters.optional_date(request, "until"),
        channels=[form["channel"]] if form["channel"] else (),
        programmes=[form["programme"]] if form["programme"] else (),
        kinds=() if kind == "all" else (kind,),
        limit=HITS_ON_A_PAGE,
        offset=(page - 1) * HITS_ON_A_PAGE,
    )


def _shown(hit: Hit) -> tuple[Hit, ShownStory, list[tuple[Line, list[Span]]]]:
    """Return a hit, its story, and the lines that matched or else the summary's first, with their marks."""
    story = ShownStory(hit.document)
    spans = {moment.sentence_index: moment.spans for moment in hit.moments}
    sentences = spoken_sentences(hit.document)
    lines = story.lines(s for s in sentences if s["sentence_index"] in spans) or story.summary[:1]
    return hit, story, [(line, spans.get(line.index, [])) for line in lines]
