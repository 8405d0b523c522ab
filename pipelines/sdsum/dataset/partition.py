"""One date's Parquet file.

All that a later run must know of the date is in the file's own metadata, so that rows and bookkeeping
change in one atomic step.
"""

import json
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from sdsum.dataset.layout import FORMAT, Dataset, check_format, parsing
from sdsum.dataset.provenance import Provenance
from sdsum.dataset.schema import FORMAT_1_SCHEMA, SCHEMA, with_all_columns
from sdsum.storage import retrying
from sdsum_core.errors import SdsumError

MAX_RECEIPTS = 32
_MAX_METADATA_BYTES = 90_000_000  # Parquet readers refuse 100 MB

# Setting zstd up costs more than all else for a date's small columns, so only transcripts get it.
_LEAVES = [*SCHEMA.names, "flags.list.element", "keywords.list.element"]
_LEAVES += [
    f"{name}.list.element.{field.name}"
    for name in ("sentences", "transcript", "media_changes")
    for field in SCHEMA.field(name).type.value_type
]
_WITH_TRANSCRIPTS = dict.fromkeys(_LEAVES, "snappy") | {"transcript.list.element.text": "zstd"}


class Receipt(NamedTuple):
    """The result of one input, which that input would have again. It is void once a stored row changes."""

    stories: int  # of that input, that have a row
    rejects: list[list[str]]  # file, reason, story_id
    unmatched: list[str]
    release: str | None  # given if there are rejects, since another release may accept them
    transcripts: bool | None = None  # None in format 1, whose rows lack columns that the input can fill
    keys: str = ""  # RowSettings.keys
    withdrawals: Sequence[str] = ()  # the names of those that kept some of the input out
    scores_kept: bool = False  # whether a story kept scores for which the input had no reference


@dataclass(frozen=True)
class Partition:
    rows: pa.Table
    provenance: Mapping[str, Provenance]  # by story_id, in the order of the rows
    receipts: Mapping[str, Receipt]  # by a digest of the input and its settings, oldest first
    about: Mapping[str, Any]  # the format, and the settings and ROUGE signature of the last run to write it

    def without(self, story_ids: Collection[str]) -> Partition:
        """Return the partition less these stories, and less its receipts."""
        kept = {story_id: made for story_id, made in self.provenance.items() if story_id not in story_ids}
        rows = self.rows.filter(pa.array([story_id in kept for story_id in self.provenance], pa.bool_()))
        return replace(self, rows=rows, provenance=kept, receipts={})


class Footer(NamedTuple):
    receipts: Mapping[str, Receipt]
    rows: int


EMPTY = Partition(SCHEMA.empty_table(), {}, {}, {"format": FORMAT})


def read_partition(dataset: Dataset, day: date) -> tuple[Partition, str | None]:
    """Return a date's rows with the columns of format 2, and the version of its file."""
    path = dataset.partition_path(day)
    content, version = dataset.storage.read(path)
    if content is None:
        return EMPTY, None
    with parsing(path):
        file = pq.ParquetFile(pa.BufferReader(content), pre_buffer=False)
        metadata = file.metadata.metadata or {}
        receipts, ledger = _receipts(path, metadata), json.loads(metadata[b"sdsum.stories"])
        rows = file.read(use_threads=False).replace_schema_metadata()
        story_ids = [story[0] for story in ledger["stories"]]
        if rows.schema not in (SCHEMA, FORMAT_1_SCHEMA) or rows["story_id"].to_pylist() != story_ids:
            raise ValueError("its rows were changed by another program")
        texts, paths = list(map(json.dumps, ledger["settings"])), list(map(tuple, ledger["files"]))
        provenance = {
            story_id: Provenance(
                revision, bool(incomplete), b64decode(hashes), paths[files], texts[settings], channel, *rest
            )
            for (story_id, revision, incomplete, hashes, files, settings, *rest), channel in zip(
                ledger["stories"], rows["channel"].to_pylist(), strict=True
            )
        }
        return Partition(
            with_all_columns(rows), provenance, receipts, json.loads(metadata[b"sdsum"])
        ), version


def read_footer(dataset: Dataset, day: date) -> Footer:
    """Return a date's receipts and its number of rows, reading only the end of its file."""
    return _from_footer(
        dataset, day, lambda path, end: Footer(_receipts(path, end.metadata or {}), end.num_rows)
    ) or Footer({}, 0)


def rows_by_settings(dataset: Dataset, day: date) -> Counter[str]:
    """Return how many of a date's rows were made with each `RowSettings.text`."""

    def counted(path: str, footer: pq.FileMetaData) -> Counter[str]:
        ledger = json.loads((footer.metadata or {})[b"sdsum.stories"])
        texts = list(map(json.dumps, ledger["settings"]))
        return Counter(texts[story[5]] for story in ledger["stories"])

    return _from_footer(dataset, day, counted) or Counter()


def _from_footer[Found](
    dataset: Dataset, day: date, extract: Callable[[str, pq.FileMetaData], Found]
) -> Found | None:
    path, storage = dataset.partition_path(day), dataset.storage
    if not storage.stat(path):
        return None
    try:
        with storage.open(path) as stream:
            return extract(path, pq.read_metadata(stream))
    except OSError, ValueError, KeyError, pa.ArrowException:
        return None  # being replaced, or damaged, which publishing will find and say


def _receipts(path: str, metadata: Mapping[bytes, bytes]) -> dict[str, Receipt]:
    check_format(path, json.loads(metadata[b"sdsum"])["format"])
    return {digest: Receipt(*fields) for digest, fields in json.loads(metadata[b"sdsum.receipts"]).items()}


def encode(partition: Partition) -> bytes:
    """Return the content of the date's file, or no bytes if it has no rows and so no file."""
    if not partition.provenance:
        return b""
    files: dict[tuple[str, ...], int] = {}
    settings: dict[str, int] = {}
    stories = [
        (
            story_id,
            made.revision,
            int(made.incomplete),
            b64encode(made.fingerprint).decode(),
            files.setdefault(made.files, len(files)),
            settings.setdefault(made.settings, len(settings)),
            made.details,
            made.indexes,
        )
        for story_id, made in partition.provenance.items()
    ]
    ledger = {"settings": [json.loads(text) for text in settings], "files": list(files), "stories": stories}
    metadata = {
        "sdsum": json.dumps({**partition.about, "format": FORMAT}),
        "sdsum.receipts": json.dumps(dict(list(partition.receipts.items())[-MAX_RECEIPTS:])),
        "sdsum.stories": json.dumps(ledger, separators=(",", ":")),
    }
    if max(map(len, metadata.values())) > _MAX_METADATA_BYTES:
        raise SdsumError(f"{len(stories):,} stories are too many for one date; divide them among datasets")
    sink = pa.BufferOutputStream()
    codecs = "snappy" if partition.rows["transcript"].null_count == len(stories) else _WITH_TRANSCRIPTS
    with pq.ParquetWriter(
        sink, SCHEMA, compression=codecs, use_dictionary=False, write_statistics=False, store_schema=False
    ) as writer:
        writer.write_table(partition.rows)
        writer.add_key_value_metadata(metadata)
    return sink.getvalue().to_pybytes()


def write_partition(dataset: Dataset, day: date, content: bytes, version: str | None) -> None:
    """Store what `encode` returned. Raise ConflictError unless the date's file is still at that version."""
    if content:
        dataset.storage.write(dataset.partition_path(day), content, replacing=version)
    elif version:
        dataset.storage.delete(dataset.partition_path(day), version)


def rewrite_partition(dataset: Dataset, day: date, change: Callable[[Partition], Partition]) -> bool:
    """Apply a change to a date, and return whether it changed. `change` returns its argument to leave it."""

    def attempt() -> bool:
        stored, version = read_partition(dataset, day)
        if (changed := change(stored)) is not stored:
            write_partition(dataset, day, encode(changed), version)
        return changed is not stored

    return retrying(attempt)
