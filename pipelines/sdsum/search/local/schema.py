"""The fields of the tantivy index, and documents and clauses in tantivy's terms."""

import datetime
from collections.abc import Iterable, Iterator
from typing import Any

import tantivy
from tantivy import FieldType, Occur, Query

from sdsum.search.clauses import WEIGHTS, Clause
from sdsum.search.documents import Terms

_TEXTS = [*(f"terms.{name}" for name in Terms._fields), "kind"]
# Scores are multiplied by log2(2 + recency): the least that 32 bits can tell from one day to the next.
_RECENCY_A_DAY = 5e-7
_FIRST_DAY = datetime.date(1900, 1, 1).toordinal()


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in _TEXTS:
        if name in WEIGHTS:
            builder.add_text_field(name, tokenizer_name="whitespace")
        else:
            builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("day", "month", "year"):  # each as the ordinal of its first day
        builder.add_unsigned_field(name, fast=True)
    builder.add_float_field("recency", fast=True)
    builder.add_unsigned_field("row", fast=True)  # among those of its day
    return builder.build()


SCHEMA = _schema()


def to_documents(date: datetime.date, stories: Iterable[tuple[str, Terms]]) -> Iterator[tantivy.Document]:
    """Yield a document for the kind and the terms of each of a date's stories."""
    day, month, year = (d.toordinal() for d in (date, date.replace(day=1), date.replace(month=1, day=1)))
    recency = (day - _FIRST_DAY) * _RECENCY_A_DAY
    for row, (kind, terms) in enumerate(stories):
        document = tantivy.Document()
        for name, text in zip(_TEXTS, (*terms, kind), strict=True):
            if text:
                document.add_text(name, text)
        document.add_unsigned("day", day)
        document.add_unsigned("month", month)
        document.add_unsigned("year", year)
        document.add_unsigned("row", row)
        document.add_float("recency", recency)
        yield document


def to_query(clause: Clause) -> Query:
    """Return tantivy's query for one of the clauses that `sdsum.search.clauses` makes."""
    ((kind, body),) = clause.items()
    match kind:
        case "match_none":
            return Query.empty_query()
        case "bool":
            return _boolean(body)
        case "constant_score":
            return Query.const_score_query(to_query(body["filter"]), body["boost"])
        case "dis_max":
            return Query.disjunction_max_query([to_query(inner) for inner in body["queries"]])
    ((field, value),) = body.items()
    match kind:
        case "term":
            return Query.term_query(SCHEMA, field, value, "freq")
        case "terms":
            # tantivy's own query for a set first lists every story that has one of the terms.
            return _boolean({"should": [{"term": {field: term}} for term in value]})
        case "match_phrase":
            return Query.phrase_query(SCHEMA, field, value.split())
        case "range":
            days = {bound: datetime.date.fromisoformat(day).toordinal() for bound, day in value.items()}
            return Query.range_query(SCHEMA, "day", FieldType.Unsigned, days.get("gte"), days.get("lte"))
    raise NotImplementedError(kind)


def _boolean(body: dict[str, Any]) -> Query:
    clauses = [(Occur.Must, Query.const_score_query(to_query(c), 0)) for c in body.get("filter", ())]
    clauses += [(Occur.Should, to_query(clause)) for clause in body.get("should", ())]
    query = Query.boolean_query(clauses, body.get("minimum_should_match"))
    return Query.boost_query(query, body["boost"]) if "boost" in body else query
