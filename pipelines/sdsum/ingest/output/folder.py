"""The output folder, which has `DATE/NAME.avro` for each transcript and date.

The files' headers are all the state there is. The index beside them only saves reading every file.
"""

import contextlib
import dataclasses
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from compression import zstd

import numpy as np

from sdsum.console import progress
from sdsum.ingest.fingerprints import SKETCH_SIZE
from sdsum.ingest.output.stored import (
    FORMAT_VERSION,
    Contents,
    StoredDelivery,
    StoredFile,
    metadata_of,
    read_stored,
)
from sdsum.ingest.records import Record, read_records, to_avro
from sdsum.input.ingested import FileContents
from sdsum.storage import is_local, retrying, storage_for
from sdsum.storage.local import LocalStorage
from sdsum.storage.locks import locked

_OURS = re.compile(r"/(\d{4}-\d\d-\d\d/[^/]+-[0-9a-f]{8}\.avro)")
_AGREEING = 4  # places of a sketch; speech that is half the same nearly always has these


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path
        self._storage = storage_for(path)
        self._index_path = f"{path}/.ingest-index-{FORMAT_VERSION}.zst"
        self._versions: dict[str, str] = {}  # of every file, damaged ones too
        self._files: dict[str, StoredFile] = {}
        self._keys_by: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._sketches = bytearray()  # end to end, so that numpy compares them all at once
        self._sketched: list[str] = []  # the key of each
        self._index_is_stale = False
        self._load_index()
        retrying(self.refresh)

    def refresh(self) -> None:
        """Read the files that are new or changed, and finish what a stopped run began."""
        listed = {
            ours[1]: file
            for file in self._storage.walk(self.path)
            if (ours := _OURS.fullmatch(file.path, len(self.path)))
        }
        self._versions = {key: file.version for key, file in listed.items()}
        for key in [key for key, stored in self._files.items() if stored.version != self._versions.get(key)]:
            self._remove(key)
            self._index_is_stale = True
        if unread := sorted(listed.keys() - self._files.keys()):
            with progress("Reading what is stored", len(unread)) as advance:
                for key in unread:
                    if stored := read_stored(listed[key], key):
                        self._add(stored)
                        self._index_is_stale = True
                    advance(1)
        for stored in list(self._files.values()):
            self.retire(stored.header.retires)

    def save_index(self) -> None:
        if self._index_is_stale:
            content = io.BytesIO()
            with zstd.open(content, "wt", encoding="ascii") as lines:
                lines.writelines(f"{stored.to_json()}\n" for stored in self._files.values())
            self._storage.write(self._index_path, content.getvalue())
            self._index_is_stale = False

    def having(self, attribute: str, value: object) -> list[StoredFile]:
        """Return the files that hold stories and have this value of one of `_attributes`."""
        return self._holding_stories(self._keys_by.get((attribute, str(value)), ()))

    def deliveries(self, attribute: str, value: object) -> list[StoredDelivery]:
        """Return the same files, grouped by the delivery that gave them."""
        groups = defaultdict(list)
        for stored in sorted(self.having(attribute, value), key=lambda stored: stored.key):
            groups[stored.header.source, stored.header.digest, stored.header.date].append(stored)
        return [StoredDelivery(tuple(group)) for group in groups.values()]

    def resembling(self, sketch: bytes) -> list[StoredFile]:
        """Return the files whose speech may be much the same as that of the sketch."""
        rows = np.frombuffer(self._sketches, "<u2").reshape(-1, SKETCH_SIZE)
        agreeing = np.bincount(np.flatnonzero(rows == np.frombuffer(sketch, "<u2")) // SKETCH_SIZE)
        return self._holding_stories(self._sketched[row] for row in np.flatnonzero(agreeing >= _AGREEING))

    def paths(self, files: Iterable[StoredFile]) -> list[str]:
        return [f"{self.path}/{stored.key}" for stored in files]

    def records(self, files: Iterable[StoredFile]) -> Iterator[Record]:
        return read_records(self.paths(files))

    def write(self, stored: StoredFile, records: Iterable[Record]) -> None:
        """Replace one file, or raise ConflictError if it changed since it was read."""
        (path,) = self.paths([stored])
        note = FileContents(stored.date, stored.contents.records, not stored.is_table, tuple(stored.formerly))
        content = to_avro(records, metadata_of(stored.header, note))
        self._storage.write(path, content, self._versions.get(stored.key))
        if file := self._storage.stat(path):
            self._versions[stored.key] = file.version
            self._add(stored._replace(version=file.version))
            self._index_is_stale = True

    def retire(self, versions: Mapping[str, str]) -> None:
        """Empty these files if they are still at these versions, so that `summarize` drops their stories."""
        for key, version in versions.items():
            if (stored := self._files.get(key)) and stored.version == version:
                header = dataclasses.replace(stored.header, retires={}, outdates={}, confidence={})
                self.write(stored._replace(header=header, contents=Contents.of([], "")[0]), [])

    def _holding_stories(self, keys: Iterable[str]) -> list[StoredFile]:
        found = (self._files.get(key) for key in dict.fromkeys(keys))
        return [stored for stored in found if stored and stored.contents.records]

    def _add(self, stored: StoredFile) -> None:
        self._remove(stored.key)
        # Confidences are many and seldom wanted, so they stay in the file.
        self._files[stored.key] = stored._replace(header=dataclasses.replace(stored.header, confidence={}))
        for attribute in _attributes(stored):
            self._keys_by[attribute][stored.key] = None
        self._sketches += bytes.fromhex(stored.contents.sketch)
        self._sketched.append(stored.key)

    def _remove(self, key: str) -> None:
        if stored := self._files.pop(key, None):
            for attribute in _attributes(stored):
                del self._keys_by[attribute][key]

    def _load_index(self) -> None:
        content, _ = self._storage.read(self._index_path)
        with (
            contextlib.suppress(zstd.ZstdError, EOFError, ValueError, TypeError),  # it is then made anew
            zstd.open(io.BytesIO(content or b""), "rt", encoding="ascii") as lines,
        ):
            for line in lines:
                self._add(StoredFile.from_json(line))


def _attributes(stored: StoredFile) -> list[tuple[str, str]]:
    """Return what a file can be looked up by."""
    header = stored.header
    return [
        ("source", header.source),
        ("digest", header.digest),
        ("rundown", header.rundown or ""),
        ("name", stored.name),
        ("date", stored.key[:10]),
        ("date and stem", stored.key.rpartition("-")[0].casefold()),
        *(("outdates", source) for source in header.outdates),
    ]


@contextlib.contextmanager
def opened_folder(path: str) -> Iterator[Folder]:
    """Yield the folder once no other ingest uses it. An object store has conditional writes instead."""
    with contextlib.ExitStack() as stack:
        if is_local(path):
            stack.enter_context(locked(f"{path}/.ingest.lock", f"Waiting for another ingest into {path}"))
            LocalStorage(path).clear_drafts()
        folder = Folder(path)
        yield folder
        folder.save_index()
