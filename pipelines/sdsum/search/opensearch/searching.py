"""Searching indexes on a server. No query reaches a clause in which any character has a special meaning."""

from typing import Any

from sdsum.search import clauses
from sdsum.search.hits import Hit, hits_of
from sdsum.search.opensearch.client import Client, ServerError
from sdsum.search.opensearch.mapping import TEXT_FIELD
from sdsum.search.queries import Query
from sdsum_core.errors import UsageError

_IS_SDSUMS = {"exists": {"field": "stamp"}}  # an index may hold other documents too
_BOOKKEEPING = ("dataset", "stamp", "terms")  # for sdsum's own use, so a hit does not show it


def find(client: Client, index: str, query: Query) -> list[Hit]:
    """Return the best stories. Of equals, the latest comes first."""
    if not query.words:
        return []
    found = _hits(client, index, request(query))
    if not query.kinds or "story" in query.kinds:
        found += _hits(client, index, _request(query, _without_terms(query)))
    page = sorted(found, key=lambda hit: -hit["_score"])[query.offset : query.offset + query.limit]
    return hits_of(query, ((hit["_source"], hit["_score"]) for hit in page))


def request(query: Query) -> dict[str, Any]:
    """Return the body of the request that searches the documents' terms."""
    return _request(query, clauses.ranked(query))


def _request(query: Query, clause: clauses.Clause) -> dict[str, Any]:
    return {
        "query": {"bool": {"must": clause, "filter": _IS_SDSUMS}},
        "sort": ["_score", {"broadcast_date": {"order": "desc", "unmapped_type": "date"}}],
        "size": query.offset + query.limit,
        "track_total_hits": False,
        "_source": {"excludes": _BOOKKEEPING},
    }


def _without_terms(query: Query) -> clauses.Clause:
    """Return the clause for documents that have no `terms`, because sdsum 0.1 sent them."""
    phrases = [{"match_phrase": {TEXT_FIELD: word.text}} for word in query.words if word.quoted]
    loose = " ".join(word.text for word in query.words if not word.quoted)
    filters = clauses.dates(query)
    for field, names in (("channel", query.channels), ("programme", query.programmes)):
        named = [{"term": {field: {"value": name, "case_insensitive": True}}} for name in names]
        filters += [{"bool": {"should": named}}] if named else []
    matching = {"must": phrases, "should": {"match": {TEXT_FIELD: loose}}, "filter": filters}
    matching |= {"must_not": {"exists": {"field": "kind"}}}
    return {"bool": matching | {"minimum_should_match": 0 if phrases else 1}}


def _hits(client: Client, index: str, body: dict[str, Any]) -> list[dict[str, Any]]:
    try:
        return client.search(index=index, body=body, allow_partial_search_results=False)["hits"]["hits"]
    except ServerError as error:
        if error.kind != "index_not_found_exception":
            raise
        raise UsageError(
            f"{client.url} has no index {index!r}; fill it with `sdsum index`, or name another with --index"
        ) from error
