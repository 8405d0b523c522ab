"""`_catalog.arrow`: which dates each input file held when it was last read. Only a cache."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from sdsum.dataset.layout import Dataset
from sdsum.input.date_records import DAYS, Days
from sdsum.input.files import FileDigest, Source
from sdsum.input.options import Fields

_NAME = "_catalog.arrow"
_SCHEMA = pa.schema(
    {"path": pa.large_binary(), "stamp": pa.large_string(), "days": pa.large_binary(), "keyless": pa.int64()},
    metadata={"format": "1"},
)


class _Entry(NamedTuple):
    stamp: str
    days: bytes
    keyless: int


@dataclass(frozen=True)
class DigestCache:
    dataset: Dataset
    fields: Fields
    entries: dict[str, _Entry]

    @classmethod
    def load(cls, dataset: Dataset, fields: Fields) -> Self:
        content, _ = dataset.storage.read(dataset.path(_NAME))
        try:
            table = pa.ipc.open_file(pa.py_buffer(content or b"")).read_all()
            table.validate(full=True)
        except pa.ArrowException, OSError:
            return cls(dataset, fields, {})
        if not table.schema.equals(_SCHEMA, check_metadata=True):
            return cls(dataset, fields, {})
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        return cls(dataset, fields, {os.fsdecode(path): _Entry(*entry) for path, *entry in rows})

    def _stamp(self, source: Source) -> str:
        return f"{source.kind.name} {source.file.version} {self.fields}"

    def survey(self, source: Source) -> FileDigest | None:
        """None if the file has to be read."""
        entry = self.entries.get(source.file.path)
        if entry is None or entry.stamp != self._stamp(source):
            return None
        return FileDigest(source, np.frombuffer(entry.days, DAYS), entry.keyless)

    def last_known(self, path: str) -> Days:
        return np.frombuffer(self.entries[path].days if path in self.entries else b"", DAYS)

    def record(self, surveys: Sequence[FileDigest], covers: Callable[[str], bool]) -> None:
        """Save the surveys of all files that are covered. Concurrent runs may lose each other's entries."""
        present = {survey.source.file.path for survey in surveys}
        entries = {path: entry for path, entry in self.entries.items() if path in present or not covers(path)}
        for source, days, keyless, fault in surveys:
            if not fault:
                entries[source.file.path] = _Entry(self._stamp(source), days.tobytes(), keyless)
        self._save(entries, doubted=[survey.source.file.path for survey in surveys if survey.fault])

    def doubt(self, paths: Iterable[str]) -> None:
        """Have these files read again, though they look unchanged."""
        self._save(self.entries, paths)

    def _save(self, entries: dict[str, _Entry], doubted: Iterable[str]) -> None:
        entries = entries | {path: entries[path]._replace(stamp="") for path in doubted if path in entries}
        if entries == self.entries:
            return
        columns = [
            list(map(os.fsencode, entries)),
            *([entry[n] for entry in entries.values()] for n in range(3)),
        ]
        sink = pa.BufferOutputStream()
        with pa.ipc.new_file(
            sink, _SCHEMA, options=pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        ) as writer:
            writer.write_table(pa.table(columns, schema=_SCHEMA))
        self.dataset.storage.write(self.dataset.path(_NAME), sink.getvalue().to_pybytes())
