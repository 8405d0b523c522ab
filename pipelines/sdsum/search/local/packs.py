"""A pack: the stories of some dates, as a segment of the tantivy index and an Arrow file of their rows.

A pack never changes. Each is written as an index of its own, since within one index tantivy merges segments
as it sees fit, and only marks a story as deleted. So erasing a story is rewriting one small pack.
"""

import datetime
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import orjson
import pyarrow as pa
import tantivy

from sdsum.search.documents import story_terms
from sdsum.search.local.schema import SCHEMA, to_documents

SUFFIX = ".arrow"
_SEGMENT_FILES = "[0-9a-f]" * 32 + ".*"
_HEAP_BYTES = 100_000_000


class DateRows(NamedTuple):
    date: datetime.date
    stamp: str
    rows: pa.Table


@dataclass(frozen=True, eq=False)
class Pack:
    files: list[str]
    meta: dict[str, Any]  # tantivy's description of the pack as an index
    dates: dict[datetime.date, tuple[str, int, int]]  # each one's stamp, first row and number of rows
    rows: pa.Table

    @classmethod
    def read(cls, path: Path) -> Self:
        """Return the pack with this Arrow file, which is mapped and not loaded."""
        with _as_damage(), pa.memory_map(str(path)) as file:
            rows = pa.ipc.open_file(file).read_all()
        about = orjson.loads(rows.schema.metadata[b"sdsum"])
        dates = {datetime.date.fromisoformat(date): tuple(place) for date, *place in about["dates"]}
        return cls([path.name, *about["files"]], about["meta"], dates, rows.replace_schema_metadata())

    @classmethod
    def write(cls, folder: Path, dates: Sequence[DateRows]) -> Self:
        # With the empty table even one date is copied. Arrow pads a mere slice with its neighbour's bytes.
        tables = [date.rows for date in dates]
        rows = pa.concat_tables([*tables, tables[0].schema.empty_table()]).combine_chunks()
        with _as_damage(), TemporaryDirectory(dir=folder) as draft:
            _index(draft, dates, rows)
            meta = orjson.loads(Path(draft, "meta.json").read_bytes())
            files = [file.rename(folder / file.name).name for file in Path(draft).glob(_SEGMENT_FILES)]
        places, first = [], 0
        for date in dates:
            places.append((date.date, date.stamp, first, len(date.rows)))
            first += len(date.rows)
        schema = rows.schema.with_metadata(
            {"sdsum": orjson.dumps({"files": files, "meta": meta, "dates": places})}
        )
        path = folder / (uuid.uuid4().hex + SUFFIX)
        with _as_damage(), path.open("wb") as file:
            with pa.ipc.new_file(file, schema) as writer:
                writer.write_table(rows)
            file.flush()
            os.fsync(file)
        return cls.read(path)

    def of_date(self, date: datetime.date) -> DateRows:
        stamp, first, count = self.dates[date]
        return DateRows(date, stamp, self.rows.slice(first, count))

    def row(self, date: datetime.date, number: int) -> pa.Table:
        return self.rows.slice(self.dates[date][1] + number, 1)


def searcher_of(folder: Path, packs: Iterable[Pack]) -> tantivy.Searcher:
    """Return a searcher of the packs as one index, so that a word weighs the same in each."""
    metas = [pack.meta for pack in packs]
    if not metas:
        return tantivy.Index(SCHEMA).searcher()
    segments = [segment for meta in metas for segment in meta["segments"]]
    (folder / "meta.json").write_bytes(orjson.dumps(metas[0] | {"segments": segments}))
    return tantivy.Index.open(str(folder)).searcher()


@contextmanager
def _as_damage() -> Iterator[None]:
    """Raise ValueError for a bad file or a full disk, as tantivy does."""
    try:
        yield
    except OSError as error:
        raise ValueError(error) from error


def _index(folder: str, dates: Sequence[DateRows], rows: pa.Table) -> None:
    stories = zip(rows["kind"].to_pylist(), story_terms(rows), strict=True)
    writer = tantivy.Index(SCHEMA, folder).writer(_HEAP_BYTES, num_threads=1)
    for date in dates:
        for document in to_documents(date.date, islice(stories, len(date.rows))):
            writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()
