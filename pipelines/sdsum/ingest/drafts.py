"""A file of sentence Avro in memory, whose header says things that are known only after its last record."""

import io
import json
import os
from importlib.resources import files

import fastavro
from fastavro.write import Writer

from sdsum.ingest.stories import Record

_DEFINITION = json.loads((files("sdsum") / "schemas" / "sentence.avsc").read_bytes())
_SCHEMA = fastavro.parse_schema(_DEFINITION)
_NULL = ("null", None)
# Each optional field, and the name of its type when it is not null.
_OPTIONAL = [
    (field["name"], kind if isinstance(kind := field["type"][1], str) else kind["type"])
    for field in _DEFINITION["fields"]
    if isinstance(field["type"], list)
]


class Draft:
    def __init__(self) -> None:
        self._body = io.BytesIO()
        self._marker = os.urandom(16)
        self._writer = Writer(self._body, _SCHEMA, "deflate", sync_marker=self._marker)
        self._first_block = self._body.tell()

    def add(self, record: Record) -> None:
        """Told which branch of a union to take, fastavro need not try each."""
        named = record.copy()
        for name, kind in _OPTIONAL:
            named[name] = _NULL if record.get(name) is None else (kind, record[name])
        self._writer.write(named)

    def finished(self, metadata: dict[str, str]) -> bytes:
        self._writer.flush()
        header = io.BytesIO()
        Writer(header, _SCHEMA, "deflate", metadata=metadata, sync_marker=self._marker)
        return header.getvalue() + self._body.getbuffer()[self._first_block :]
