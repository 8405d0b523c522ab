"""One date's Parquet file. All that a later run must know of the date is in the file's own metadata, so
that rows and bookkeeping change in one atomic step.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sdsum.dataset.layout import FORMAT, Dataset, check_format, parsing
from sdsum.dataset.row_settings import RowSettings
from sdsum.dataset.schema import FORMAT_1_SCHEMA, SCHEMA, with_all_columns
from sdsum_core.errors import SdsumError

MAX_RECEIPTS = 32
_MAX_METADATA_BYTES = 90_000_000  # Parquet readers refuse 100 MB

# Setting zstd up takes longer than all else for a small column, so only prose gets it.
_PROSE = (
    "summary",
    "sentences.list.element.text",
    "keywords.list.element",
    "title",
    "transcript.list.element.text",
)
_LEAVES = [*SCHEMA.names, "flags.list.element"]
_LEAVES += [
    f"{name}.list.element.{field.name}"
    for name in ("sentences", "transcript")
    for field in SCHEMA.field(name).type.value_type
]
_CODECS = dict.fromkeys(_LEAVES, "snappy") | dict.fromkeys(_PROSE, "zstd")


class Provenance(NamedTuple):
    """What a row was made from."""

    revision: int
    incomplete: bool
    fingerprint: bytes  # 4 bytes for each sentence, hashed from its index and text
    files: tuple[str, ...]
    recipe: str

    def is_part_of(self, other: Provenance) -> bool:
        if len(self.fingerprint) >= len(other.fingerprint):
            return False
        ours, theirs = (np.frombuffer(origin.fingerprint, "<u4") for origin in (self, other))
        return bool(np.isin(ours, theirs).all())


class Receipt(NamedTuple):
    """What came of one input, which would come of it again. It is void once a stored row changes."""

    stories: int  # of that input, that have a row
    rejects: list[list[str]]  # file, reason, story_id
    unmatched: list[str]
    release: str | None  # given if there are rejects, since another release may accept them


@dataclass(frozen=True)
class Partition:
    rows: pa.Table
    origins: Mapping[str, Provenance]  # by story_id, in the order of the rows
    receipts: Mapping[str, Receipt]  # by the digest of an input and its recipe, oldest first


EMPTY = Partition(SCHEMA.empty_table(), {}, {})


def read_partition(dataset: Dataset, day: date) -> tuple[Partition, str | None]:
    path = dataset.partition_path(day)
    content, version = dataset.storage.read(path)
    if content is None:
        return EMPTY, None
    with parsing(path):
        file = pq.ParquetFile(pa.BufferReader(content))
        metadata = file.metadata.metadata or {}
        receipts, ledger = _receipts(path, metadata), json.loads(metadata[b"sdsum.stories"])
        recipes = [json.dumps(settings) for settings in ledger["settings"]]
        origins = {
            story_id: Provenance(
                revision,
                bool(incomplete),
                b64decode(fingerprint),
                tuple(ledger["files"][files]),
                recipes[recipe],
            )
            for story_id, revision, incomplete, fingerprint, files, recipe in ledger["stories"]
        }
        rows = file.read(use_threads=False).replace_schema_metadata()
        if rows.schema not in (SCHEMA, FORMAT_1_SCHEMA) or rows["story_id"].to_pylist() != list(origins):
            raise ValueError("its rows were changed by another program")
        return Partition(with_all_columns(rows), origins, receipts), version


def read_receipts(dataset: Dataset, day: date) -> tuple[Mapping[str, Receipt], int]:
    """The receipts and the number of rows, from the file's end alone."""
    path, storage = dataset.partition_path(day), dataset.storage
    if not storage.stat(path):
        return {}, 0
    try:
        with storage.open(path) as stream:
            footer = pq.read_metadata(stream)
        return _receipts(path, footer.metadata or {}), footer.num_rows
    except OSError, ValueError, KeyError, pa.ArrowException:
        return {}, 0  # being replaced, or damaged, which publishing will find and say


def _receipts(path: str, metadata: Mapping[bytes, bytes]) -> dict[str, Receipt]:
    check_format(path, json.loads(metadata[b"sdsum"])["format"])
    return {digest: Receipt(*fields) for digest, fields in json.loads(metadata[b"sdsum.receipts"]).items()}


def encode(partition: Partition, recipe: RowSettings, rouge_signature: str) -> bytes:
    files: dict[tuple[str, ...], int] = {}
    recipes: dict[str, int] = {}
    stories = [
        (
            story_id,
            origin.revision,
            int(origin.incomplete),
            b64encode(origin.fingerprint).decode(),
            files.setdefault(origin.files, len(files)),
            recipes.setdefault(origin.recipe, len(recipes)),
        )
        for story_id, origin in partition.origins.items()
    ]
    ledger = {"settings": [json.loads(text) for text in recipes], "files": list(files), "stories": stories}
    metadata = {
        "sdsum": json.dumps({"format": FORMAT, **recipe.to_json(), "rouge_signature": rouge_signature}),
        "sdsum.receipts": json.dumps(dict(list(partition.receipts.items())[-MAX_RECEIPTS:])),
        "sdsum.stories": json.dumps(ledger, separators=(",", ":")),
    }
    if max(map(len, metadata.values())) > _MAX_METADATA_BYTES:
        raise SdsumError(f"{len(stories):,} stories are too many for one date; divide them among datasets")
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink, SCHEMA, compression=_CODECS, use_dictionary=False, write_statistics=False, store_schema=False
    ) as writer:
        writer.write_table(partition.rows)
        writer.add_key_value_metadata(metadata)
    return sink.getvalue().to_pybytes()
