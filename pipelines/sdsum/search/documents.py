"""A dataset's rows as documents, and the terms that each is found by."""

import datetime
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from sdsum.dataset.layout import Dataset
from sdsum.dataset.schema import SCHEMA
from sdsum.search import terms
from sdsum_core.text.folding import fold

type Document = dict[str, Any]

# The fields of terms. ALL_TEXT holds the transcript, or else the summary, and whatever the others add.
TITLE, SUMMARY, KEYWORDS, ALL_TEXT = "terms.title", "terms.summary", "terms.keywords", "terms.all"
# What a document holds for sdsum's own use, and a hit does not show.
BOOKKEEPING = ("dataset", "stamp", "terms")

_COLUMNS = [name for name in SCHEMA.names if not name.startswith("rouge_")]
_MAX_ID_BYTES = 512
_WORDS_AT_ONCE = 40_000  # enough to pay for the calls to numpy, and few enough for the processor's cache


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
    day = date.isoformat()
    return [{"broadcast_date": day, **row, **source} for row in table.to_pylist()]


def stores_transcripts(dataset: Dataset) -> bool:
    description, _ = dataset.description()
    return bool((description or {}).get("settings", {}).get("transcripts"))


def with_terms[T](items: Iterable[T], document_of: Callable[[T], Document | None]) -> Iterator[T]:
    """Yield the items once each one's document, if it has one, was given its `terms`."""
    batch: list[T] = []
    words = 0
    for item in items:
        batch.append(item)
        words += 50 + ((document_of(item) or {}).get("word_count") or 0)
        if words >= _WORDS_AT_ONCE:
            _add_terms([*filter(None, map(document_of, batch))])
            yield from batch
            batch, words = [], 0
    _add_terms([*filter(None, map(document_of, batch))])
    yield from batch


def _add_terms(documents: Sequence[Document]) -> None:
    texts = [_texts(document) for document in documents]
    found = iter(terms.sentence_terms([text for of_story in texts for text in of_story]))
    join = f" {terms.BREAK} ".join
    for document, of_story in zip(documents, texts, strict=True):
        terms_of = dict(zip(of_story, found, strict=False))
        title, keywords = terms_of[of_story[0]], terms_of[of_story[1]]
        spoken = join([terms_of[sentence["text"]] for sentence in spoken_sentences(document)])
        unspoken = [field for field in (title, keywords) if not _is_within(field, spoken)]
        document["terms"] = {
            "title": title,
            "summary": join([terms_of[sentence["text"]] for sentence in document["sentences"]]),
            "keywords": keywords,
            "all": join([spoken, *unspoken]),
            "channel": name_key(document["channel"] or ""),
            "programme": name_key(document["programme"] or ""),
        }


def _is_within(field: str, spoken: str) -> bool:
    """Return whether each phrase of the field's terms is among the spoken ones."""
    return all(f"{piece.rstrip()} " in spoken for piece in field.split(terms.BREAK))


def _texts(document: Document) -> list[str]:
    """Return a story's title, its keywords as one text, and each of its sentences once."""
    sentences = {s["text"]: None for s in chain(document["sentences"], spoken_sentences(document))}
    return [document["title"] or "", terms.SEPARATOR.join(document["keywords"]), *sentences]


def spoken_sentences(document: Document) -> list[dict[str, Any]]:
    """Return a story's transcript or, where none is stored, the sentences of its summary."""
    return document.get("transcript") or document.get("sentences") or []


@lru_cache(maxsize=10_000)
def name_key(name: str) -> str:
    """Return a channel's or programme's name as filters match it: in any case, width or script."""
    return " ".join(fold(name).split())


def without_bookkeeping(document: Document) -> Document:
    return {name: value for name, value in document.items() if name not in BOOKKEEPING}
