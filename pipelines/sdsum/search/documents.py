"""A dataset's rows as documents, and the terms that each is found by."""

import datetime
import hashlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import pyarrow as pa

from sdsum.dataset.layout import Dataset, parsing
from sdsum.dataset.schema import SCHEMA
from sdsum.search import terms
from sdsum_core.text.folding import fold

type Document = dict[str, Any]

# The fields of terms. ALL_TEXT holds the transcript, or else the summary, and whatever the others add.
TITLE, SUMMARY, KEYWORDS, ALL_TEXT = "terms.title", "terms.summary", "terms.keywords", "terms.all"

_COLUMNS = [name for name in SCHEMA.names if not name.startswith("rouge_")]
_ROWS = pa.schema(map(SCHEMA.field, _COLUMNS))
_MAX_ID_BYTES = 512
_BYTES_AT_ONCE = 400_000  # enough to pay for the calls to numpy, and few enough for the processor's cache


class Terms(NamedTuple):
    """What a story is found by. In a document, these are the fields under `terms`."""

    title: str
    summary: str
    keywords: str
    all: str
    channel: str
    programme: str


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


def read_rows(dataset: Dataset, date: datetime.date) -> pa.Table:
    """Return the columns of a date's rows that documents hold."""
    rows, path = dataset.rows(date, _COLUMNS), dataset.partition_path(date)
    if rows is None:
        raise FileNotFoundError(f"{path}: removed during this run")
    with parsing(path):
        rows.validate(full=True)
        return rows if rows.schema == _ROWS else rows.cast(_ROWS)


def documents_of(dates: Iterable[datetime.date], rows: pa.Table) -> list[Document]:
    dated = zip(dates, rows.to_pylist(), strict=False)
    return [{"broadcast_date": date.isoformat(), **row} for date, row in dated]


def stores_transcripts(dataset: Dataset) -> bool:
    description, _ = dataset.description()
    return bool((description or {}).get("settings", {}).get("transcripts"))


def story_terms(rows: pa.Table) -> Iterator[Terms]:
    """Yield the terms of each row."""
    rows = rows.combine_chunks()
    for batch in rows.to_batches(len(rows) * _BYTES_AT_ONCE // (rows.nbytes + 1) + 1):
        yield from _batch_terms(batch)


def _batch_terms(batch: pa.RecordBatch) -> list[Terms]:
    titles = _strings(batch["title"])
    keywords = [terms.SEPARATOR.join(words) for words in _texts(batch["keywords"])]
    summaries, transcripts = _texts(batch["sentences"]), _texts(batch["transcript"])
    texts = list(dict.fromkeys(chain(titles, keywords, *summaries, *transcripts)))
    terms_of = dict(zip(texts, terms.sentence_terms(texts), strict=True)).__getitem__
    join = f" {terms.BREAK} ".join

    found = []
    channels, programmes = (map(name_key, _strings(batch[name])) for name in ("channel", "programme"))
    for title, words, summary, transcript, channel, programme in zip(
        map(terms_of, titles),
        map(terms_of, keywords),
        summaries,
        transcripts,
        channels,
        programmes,
        strict=True,
    ):
        spoken = join(map(terms_of, transcript or summary))
        unspoken = [field for field in (title, words) if not _is_within(field, spoken)]
        everything = join([spoken, *unspoken])
        found.append(Terms(title, join(map(terms_of, summary)), words, everything, channel, programme))
    return found


def _strings(column: pa.Array) -> list[str]:
    return [text or "" for text in column.to_pylist()]


def _texts(lists: pa.ListArray) -> list[list[str]]:
    """Return the strings, or the sentences' texts, in each row of a column."""
    offsets = lists.offsets.to_pylist()
    values = lists.values[offsets[0] : offsets[-1]]
    texts = (values.field("text") if pa.types.is_struct(values.type) else values).to_pylist()
    return [texts[start - offsets[0] : end - offsets[0]] for start, end in pairwise(offsets)]


def _is_within(field: str, spoken: str) -> bool:
    """Return whether each phrase of the field's terms is among the spoken ones."""
    return all(map(spoken.__contains__, map(_as_whole_terms, field.split(terms.BREAK))))


@lru_cache(maxsize=50_000)
def _as_whole_terms(phrase: str) -> str:
    """Return what a text of terms holds if it has the phrase. A final space would slow the search down."""
    phrase = phrase.rstrip()
    return phrase if terms.is_character(phrase[-1:]) else f"{phrase} "


def spoken_sentences(document: Document) -> list[dict[str, Any]]:
    """Return a story's transcript or, where none is stored, the sentences of its summary."""
    return document.get("transcript") or document.get("sentences") or []


@lru_cache(maxsize=10_000)
def name_key(name: str) -> str:
    """Return a channel's or programme's name as filters match it: in any case, width or script."""
    return " ".join(fold(name).split())
