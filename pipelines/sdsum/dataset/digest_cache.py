"""`_catalog.arrow`: the digest that each input file had when it was last read. It is only a cache."""

import os
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import pyarrow as pa

from sdsum.dataset.layout import Dataset
from sdsum.input.files import Source
from sdsum.input.options import Fields
from sdsum.input.reading import FileDigest
from sdsum.input.records import RecordType

_NAME = "_catalog.arrow"
_DECODING = 2  # raise it when the same file would be decoded to other records
_SCHEMA = pa.schema(
    {"path": pa.large_binary(), "stamp": pa.large_string(), "days": pa.large_binary(), "keyless": pa.int64()},
    metadata={"format": "1"},
)


class _Entry(NamedTuple):
    stamp: str
    totals: bytes
    keyless: int


@dataclass(frozen=True)
class DigestCache:
    dataset: Dataset
    fields: str
    entries: dict[str, _Entry]

    @classmethod
    def load(cls, dataset: Dataset, fields: Fields) -> Self:
        content, _ = dataset.storage.read(dataset.path(_NAME))
        try:
            table = pa.ipc.open_file(pa.py_buffer(content or b"")).read_all()
            table.validate(full=True)
        except pa.ArrowException, OSError:
            table = None
        if table is None or not table.schema.equals(_SCHEMA, check_metadata=True):
            return cls(dataset, str(fields), {})
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        return cls(dataset, str(fields), {os.fsdecode(path): _Entry(*entry) for path, *entry in rows})

    def _stamp(self, source: Source) -> str:
        return f"{_DECODING} {source.kind.name} {source.file.version} {self.fields}"

    def digest(self, source: Source) -> FileDigest | None:
        """Return the file's digest, or None if it is new or has changed."""
        entry = self.entries.get(source.file.path)
        if entry is None or entry.stamp != self._stamp(source):
            return None
        return FileDigest(source, entry.totals, entry.keyless)

    def last_totals(self, path: str) -> bytes:
        """Return what the file held when it was last sound, or no bytes if it never was."""
        return self.entries[path].totals if path in self.entries else b""

    def totals_of_missing(self, kind: RecordType, present: Container[str]) -> bytes:
        """Return what the files of this kind held that were once read and are not present now."""
        return b"".join(
            entry.totals
            for path, entry in self.entries.items()
            if path not in present and entry.stamp.split(" ")[1:2] == [kind.name]
        )

    def record(self, files: Sequence[FileDigest], covers: Callable[[str], bool]) -> None:
        """Store these digests, and forget other covered files. Runs at once may lose each other's entries."""
        present = {file.path for file in files}
        entries = {path: entry for path, entry in self.entries.items() if path in present or not covers(path)}
        entries |= {f.path: _Entry(self._stamp(f.source), f.totals, f.keyless) for f in files if not f.fault}
        self._save(entries, doubted=[file.path for file in files if file.fault])

    def doubt(self, paths: Iterable[str]) -> None:
        """Have the next run read these files, though they look unchanged."""
        self._save(self.entries, paths)

    def _save(self, entries: dict[str, _Entry], doubted: Iterable[str]) -> None:
        entries = entries | {path: entries[path]._replace(stamp="") for path in doubted if path in entries}
        if entries == self.entries:
            return
        columns = [list(map(os.fsencode, entries)), *([e[n] for e in entries.values()] for n in range(3))]
        sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with pa.ipc.new_file(sink, _SCHEMA, options=options) as writer:
            writer.write_table(pa.table(columns, schema=_SCHEMA))
        self.dataset.storage.write(self.dataset.path(_NAME), sink.getvalue().to_pybytes())
