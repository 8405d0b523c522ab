"""The fields of the tantivy index, and documents and clauses in tantivy's terms."""

import datetime
from typing import Any

import orjson
import tantivy
from tantivy import FieldType, Occur, Query

from sdsum.search.clauses import WEIGHTS, Clause
from sdsum.search.documents import Document, document_id

_KEYWORDS = ("id", "version", "kind", "channel", "programme", "terms.channel", "terms.programme")
# Scores are multiplied by log2(2 + recency): so little that it only puts the later of two equals first.
_RECENCY_A_DAY = 5e-7
_FIRST_DAY = datetime.date(1900, 1, 1).toordinal()


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in WEIGHTS:
        builder.add_text_field(name, tokenizer_name="whitespace")
    for name in _KEYWORDS:
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("day", "month", "year"):  # each as the ordinal of its first day
        builder.add_unsigned_field(name, indexed=name == "day", fast=True)
    builder.add_float_field("recency", fast=True)
    builder.add_bytes_field("document", stored=True)
    return builder.build()


SCHEMA = _schema()


def to_document(document: Document) -> tantivy.Document:
    date = datetime.date.fromisoformat(document["broadcast_date"])
    texts = {f"terms.{name}": text for name, text in document["terms"].items()}
    texts |= {name: document[name] for name in ("kind", "channel", "programme")}
    texts["id"] = document_id(date, document["story_id"])
    texts["version"] = f"{date} {document['stamp']}"

    converted = tantivy.Document()
    for name, text in texts.items():
        if text:
            converted.add_text(name, text)
    converted.add_unsigned("day", date.toordinal())
    converted.add_unsigned("month", date.replace(day=1).toordinal())
    converted.add_unsigned("year", date.replace(month=1, day=1).toordinal())
    converted.add_float("recency", (date.toordinal() - _FIRST_DAY) * _RECENCY_A_DAY)
    converted.add_bytes("document", orjson.dumps({k: v for k, v in document.items() if k != "terms"}))
    return converted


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
