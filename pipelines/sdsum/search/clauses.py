"""Which stories match a query, and in what order: written once, in OpenSearch's query language.

The local engine translates these few kinds of clause into tantivy's. A score's whole part tells how the story
matched, and its fraction is BM25:

    0   it holds some of the words, or parts of them
    1   it holds every word
    2   it holds the entire query as a phrase: in its transcript, 3 its keywords, 4 its summary, 5 its title
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from sdsum.search.documents import ALL_TEXT, KEYWORDS, SUMMARY, TITLE, name_key
from sdsum.search.queries import Phrase, Query, Word

type Clause = dict[str, Any]

WEIGHTS = {ALL_TEXT: 1, KEYWORDS: 2, SUMMARY: 3, TITLE: 4}
_HIGHEST_BM25 = 80  # of one part: 2.2 times the IDF of its two terms, among 100 million stories
# A query with more parts is ranked by BM25 over all the text alone, to stay within OpenSearch's 1,024 terms.
_MOST_PARTS = 48


def ranked(query: Query) -> Clause:
    """Return the clause that finds and scores a query's stories. The query must have a word."""
    parts = list(dict.fromkeys(part for word in query.words for part in word.parts))
    required = [_holds(word) for word in query.words if word.quoted]
    if _is_long(query):
        loose = dict.fromkeys(part for word in query.words if not word.quoted for part in word.parts)
        scoring = _bm25(list(loose), {ALL_TEXT: 1})
    else:
        ranks = [_constant(_holds(query.whole, field), 1 + weight) for field, weight in WEIGHTS.items()]
        if len(query.words) > 1:
            ranks.append(_constant(_every_word(query), 1))
            # Worth nothing, but 十 finds 10 and five finds 5, with which they share no part.
            ranks += [_constant(_holds(word), 0) for word in query.words if len(word.forms) > 1]
        scoring = [*_bm25(parts, WEIGHTS), {"dis_max": {"queries": ranks}}]
    matching = {"filter": required + filters(query), "should": scoring}
    return {"bool": matching | {"minimum_should_match": 0 if required else 1}}


def complete(query: Query) -> Clause:
    """Return the clause that finds the stories with a score of 1 or more."""
    if _is_long(query):
        return {"match_none": {}}
    return {"bool": {"filter": [_every_word(query), *filters(query)]}}


def in_title(query: Query) -> Clause:
    """Return the clause that, of the stories that `ranked` finds, keeps those with a score of 5 or more."""
    return _holds(query.whole, TITLE)


def matching(query: Query) -> Clause | None:
    """Return a quicker clause for all that `ranked` finds, unscored; None if they are the `complete` ones.

    The query must be short enough to have `complete` stories.
    """
    if required := [_holds(word) for word in query.words if word.quoted]:
        return {"bool": {"filter": required + filters(query)}} if len(query.words) > 1 else None
    parts = {part for word in query.words for part in word.parts}
    forms = {form for word in (*query.words, query.whole) for form in word.forms}
    if len(query.words) == 1 and parts <= forms:
        return None
    forms = {form for form in forms if parts.isdisjoint(pairwise(form))}  # or one of its parts finds it
    return {"bool": {"filter": [_any(_phrase(p, ALL_TEXT) for p in parts | forms), *filters(query)]}}


def filters(query: Query) -> list[Clause]:
    wanted = {
        "terms.channel": [name_key(name) for name in query.channels],
        "terms.programme": [name_key(name) for name in query.programmes],
        "kind": list(query.kinds),
    }
    return dates(query) + [{"terms": {field: values}} for field, values in wanted.items() if values]


def dates(query: Query) -> list[Clause]:
    bounds = {name: day.isoformat() for name, day in (("gte", query.since), ("lte", query.until)) if day}
    return [{"range": {"broadcast_date": bounds}}] if bounds else []


def _is_long(query: Query) -> bool:
    return sum(len(word.parts) for word in query.words) > _MOST_PARTS


def _bm25(parts: Sequence[Phrase], weights: dict[str, int]) -> list[Clause]:
    highest = _HIGHEST_BM25 * len(parts) * sum(weights.values())
    return [
        {"bool": {"should": [_phrase(part, field) for part in parts], "boost": weight / highest}}
        for field, weight in weights.items()
        if parts
    ]


def _every_word(query: Query) -> Clause:
    if len(query.words) == 1:
        return _holds(query.whole)
    quoted = [_holds(word) for word in query.words if word.quoted]
    each = {"bool": {"filter": [_holds(word) for word in query.words]}}
    return _any([each, {"bool": {"filter": [_holds(query.whole), *quoted]}}])


def _holds(word: Word, field: str = ALL_TEXT) -> Clause:
    return _any(_phrase(form, field) for form in word.forms)


def _phrase(phrase: Phrase, field: str) -> Clause:
    return {"term" if len(phrase) == 1 else "match_phrase": {field: " ".join(phrase)}}


def _any(clauses: Iterable[Clause]) -> Clause:
    return {"bool": {"should": list(clauses)}}


def _constant(clause: Clause, score: float) -> Clause:
    return {"constant_score": {"filter": clause, "boost": score}}
