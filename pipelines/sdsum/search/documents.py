"""A dataset's rows as documents, and the terms that each is found by."""

import datetime
import hashlib
import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sdsum.dataset.layout import Dataset
from sdsum.dataset.schema import SCHEMA
from sdsum.search import terms
from sdsum_core.text.folding import fold

type Document = dict[str, Any]

# The fields of terms. ALL_TEXT holds the transcript, or the summary where none is stored, title and keywords.
TITLE, SUMMARY, KEYWORDS, ALL_TEXT = "terms.title", "terms.summary", "terms.keywords", "terms.all"
# What a document holds for sdsum's own use, and a hit does not show.
BOOKKEEPING = ("dataset", "stamp", "terms")

_COLUMNS = [name for name in SCHEMA.names if not name.startswith("rouge_")]
_MAX_ID_BYTES = 512
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class Source(NamedTuple):
    """Which dataset a document came from, and from which version of its date's file."""

    dataset: str
    stamp: str


def document_id(date: datetime.date | str, story_id: str) -> str:
    readable = f"{date}:{story_id}"
    if len(readable.encode()) <= _MAX_ID_BYTES:
        return readable
    return f"{date}~{hashlib.sha256(story_id.encode()).hexdigest()}"


def stamp(token: str, stories: int) -> str:
    """Return the mark of a date's documents. Its count tells whether they all reached the index."""
    return f"{token}/{stories}/{terms.VERSION}"


def read_documents(dataset: Dataset, identity: str, date: datetime.date, token: str) -> list[Document]:
    """Return a date's documents. `token` is older than they are, so a rewrite meanwhile is noticed later."""
    table = dataset.rows(date, _COLUMNS)
    if table is None:
        raise FileNotFoundError(f"{dataset.partition_path(date)}: removed during this run")
    source = Source(identity, stamp(token, len(table)))._asdict()
    documents = [{"broadcast_date": date.isoformat(), **row, **source} for row in table.to_pylist()]
    add_terms(documents)
    return documents


def add_terms(documents: Sequence[Document]) -> None:
    """Give each document its `terms`."""
    fields = [_texts(document) for document in documents]
    distinct = list(dict.fromkeys(text for field in fields for texts in field.values() for text in texts))
    terms_of = dict(zip(distinct, terms.sentence_terms(distinct), strict=True))
    join = f" {terms.BREAK} ".join
    for document, field in zip(documents, fields, strict=True):
        document["terms"] = {name: join([terms_of[text] for text in texts]) for name, texts in field.items()}
        document["terms"] |= {name: name_key(document[name] or "") for name in ("channel", "programme")}


def _texts(document: Document) -> dict[str, list[str]]:
    title, keywords = [document["title"] or ""], document["keywords"]
    summary = [sentence["text"] for sentence in document["sentences"]]
    spoken = [sentence["text"] for sentence in spoken_sentences(document)]
    return {"title": title, "summary": summary, "keywords": keywords, "all": [*spoken, *title, *keywords]}


def spoken_sentences(document: Document) -> list[dict[str, Any]]:
    """Return a story's transcript or, where none is stored, the sentences of its summary."""
    return document.get("transcript") or document.get("sentences") or []


@lru_cache(maxsize=10_000)
def name_key(name: str) -> str:
    """Return a channel's or programme's name as filters match it: in any case, width or script."""
    return " ".join(fold(name).split())


def shown(document: Document) -> Document:
    return {name: value for name, value in document.items() if name not in BOOKKEEPING}


def to_json(value: dict[str, Any]) -> bytes:
    """Return one line of JSON, with null for NaN and infinity, which JSON lacks."""
    try:
        return _encode(value).encode()
    except ValueError:
        return _encode(json.loads(json.dumps(value), parse_constant=lambda _: None)).encode()
