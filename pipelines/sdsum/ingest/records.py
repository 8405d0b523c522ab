"""Sentence records: held compressed in memory, and written to and read from Avro."""

import io
import itertools
import json
import pickle
from collections.abc import Iterable, Iterator
from compression import zstd
from importlib.resources import files
from typing import Any, cast

import fastavro

from sdsum.storage import storage_for
from sdsum_core.inputs import Sentence

type Record = dict[str, Any]

_DEFINITION = json.loads((files("sdsum") / "schemas" / "sentence.avsc").read_bytes())
_SCHEMA = fastavro.parse_schema(_DEFINITION)
EMPTY_RECORD: Record = {field["name"]: field.get("default") for field in _DEFINITION["fields"]}
BATCH_RECORDS = 10_000
_NULL = ("null", None)
# Each optional field, and the name of its type when it is not null.
_OPTIONAL = [
    (field["name"], kind[1]["type"] if isinstance(kind[1], dict) else kind[1])
    for field in _DEFINITION["fields"]
    if isinstance(kind := field["type"], list)
]


class Packed:
    """Records that can be read again and again, at a tenth of the memory."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self._batches: list[bytes] = []
        self.extend(records)

    def extend(self, records: Iterable[Record]) -> None:
        for batch in itertools.batched(records, BATCH_RECORDS, strict=False):
            self._batches.append(zstd.compress(pickle.dumps(batch), 1))

    def __iter__(self) -> Iterator[Record]:
        for batch in self._batches:
            yield from pickle.loads(zstd.decompress(batch))


def to_avro(records: Iterable[Record], metadata: dict[str, str]) -> bytes:
    content = io.BytesIO()
    fastavro.writer(content, _SCHEMA, map(_with_types_named, records), "deflate", metadata=metadata)
    return content.getvalue()


def _with_types_named(record: Record) -> Record:
    """Return the record with each optional value's type beside it, which saves fastavro trying them all."""
    return record | {
        name: _NULL if (value := record[name]) is None else (kind, value) for name, kind in _OPTIONAL
    }


def read_records(paths: Iterable[str]) -> Iterator[Record]:
    """Yield the records of Avro files that ingest wrote, with every field of today's schema."""
    for path in paths:
        with storage_for(path).open(path) as stream:
            yield from (EMPTY_RECORD | record for record in cast(Iterable[Record], fastavro.reader(stream)))


def by_story(records: Iterable[Record]) -> dict[str, list[Record]]:
    stories: dict[str, list[Record]] = {}
    for record in records:
        stories.setdefault(record["story_id"], []).append(record)
    return stories


def sentence_of(record: Record) -> Sentence:
    return Sentence(
        *(record[name] for name in ("text", "start_s", "end_s", "speaker", "confidence", "features"))
    )
