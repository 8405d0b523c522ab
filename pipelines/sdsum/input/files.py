"""Reading input files: each piece of a file gives parcels, and a survey of what it held."""

import itertools
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from sdsum.input.avro.blocks import MAGIC, read_blocks, read_header
from sdsum.input.avro.columns import decoder_for
from sdsum.input.date_records import DateRecords, Days, add_up, keyed, pack
from sdsum.input.faults import BadFileError, ForeignFileError, Reject, UnfinishedFileError
from sdsum.input.listing import Scope
from sdsum.input.options import Fields, Mapped
from sdsum.input.records import FIRST_DATE, LAST_DATE, REFERENCES, SENTENCES, RecordType, conform
from sdsum.storage import File, storage_for
from sdsum.tables import cells
from sdsum.tables.reader import Column, TableError, read_table
from sdsum_core.errors import UsageError

PIECE_BYTES = 4 << 20
TABLE_BYTES = 8 << 20
TABLE_ROWS = 20_000


class Source(NamedTuple):
    file: File
    kind: RecordType


class Piece(NamedTuple):
    source: Source
    start: int
    end: int
    days: Container[int]  # those whose parcels are wanted


class FileDigest(NamedTuple):
    source: Source
    days: Days
    keyless: int = 0  # records with no story or date
    fault: BadFileError | None = None  # then none of the file's parcels may be used

    @property
    def reject(self) -> Reject | None:
        if self.fault:
            return Reject(self.source.file.path, str(self.fault))
        if self.keyless:
            return Reject(
                self.source.file.path,
                f"records with no story_id, or no broadcast_date from {FIRST_DATE.year} to {LAST_DATE.year}: "
                f"{self.keyless:,}",
            )
        return None


def list_sources(inputs: Scope, references: Scope, may_be_empty: bool = False) -> list[Source]:
    """References may lie among the input; a file that both cover is one of them."""
    given = references.files(may_be_empty)
    listed = inputs.files(may_be_empty)
    paths = {file.path for file in given}
    sentences = [Source(file, SENTENCES) for file in listed if file.path not in paths]
    if listed and not sentences and not may_be_empty:
        raise UsageError(
            f"{listed[0].path}: --references covers all of the input; point it at the references"
        )
    return sentences + [Source(file, REFERENCES) for file in given]


def check_sources(sources: Sequence[Source], fields: Fields, typed: Iterable[Mapped]) -> None:
    """Refuse a call whose files are all of the wrong kind, or none of whose files has a `typed` field.

    As a rule this reads only the start of the first file of each kind.
    """
    lacking = set(typed)
    for kind in (SENTENCES, REFERENCES):
        complaint, fits = None, False
        for source in (source for source in sources if source.kind == kind):
            if fits and not any(
                m in kind.choices(name, fields) for m in lacking for name in kind.schema.names
            ):
                break
            try:
                with storage_for(source.file.path).open(source.file.path) as stream:
                    if _is_table(stream, kind):
                        lacking -= {m for m in lacking if m.name == "reference_text"}
                        _check_table(stream, fields)
                        fits = True
                        continue
                    table = decoder_for(read_header(stream).schema, kind.wanted(fields)).decode(b"", 0)
                lacking = {m for m in lacking if not set(m.sources).issubset(table.column_names)}
                conform(table, kind, fields)
                fits = True
            except ForeignFileError as error:
                complaint = complaint or f"{source.file.path}: {error}"
            except BadFileError, OSError:
                continue  # the run sets it aside
        if complaint and not fits:
            raise UsageError(complaint)
        if kind == SENTENCES and not fits:
            lacking.clear()
    if lacking:
        raise UsageError(f"--field {min(map(str, lacking))}: no input file has such a field")


def pieces_of(source: Source, days: Container[int]) -> list[Piece]:
    size = source.file.size
    splittable = source.kind == SENTENCES or source.file.path.lower().endswith(".avro")
    starts = range(0, size, PIECE_BYTES) if splittable and size else [0]
    return [Piece(source, start, end, days) for start, end in itertools.pairwise([*starts, size])]


def read_piece(piece: Piece, fields: Fields) -> Iterator[list[DateRecords] | FileDigest]:
    """The parcels of the wanted days, and last a survey of all days."""
    file, kind = piece.source
    storage, held, keyless, fault = storage_for(file.path), [], 0, None
    try:
        with storage.open(file.path) as stream:
            read = _table_records if _is_table(stream, kind) else _avro_records
            for table in read(stream, piece, fields):
                usable = keyed(table)
                keyless += len(table) - len(usable)
                found, parcels = pack(usable, kind, file.path)
                held.append(found)
                yield [parcel for parcel in parcels if parcel.day in piece.days]
        if storage.stat(file.path) != file:
            raise UnfinishedFileError("the file changed while it was being read")
    except BadFileError as error:
        fault = type(error)(str(error))  # without the traceback, which holds on to the data
    except OSError as error:
        fault = BadFileError(f"cannot be read: {error.strerror or error}")
    yield FileDigest(piece.source, add_up(held), keyless, fault)


def whole_files(surveys: Iterable[FileDigest]) -> list[FileDigest]:
    """The surveys of pieces, joined as they come."""
    joined: dict[str, FileDigest] = {}
    for survey in surveys:
        path = survey.source.file.path
        if before := joined.get(path):
            fault = min(filter(None, (before.fault, survey.fault)), key=str, default=None)
            survey = FileDigest(
                survey.source, add_up([before.days, survey.days]), before.keyless + survey.keyless, fault
            )
        joined[path] = survey
    return [joined[path] for path in sorted(joined)]


def _is_table(stream: BinaryIO, kind: RecordType) -> bool:
    if kind == SENTENCES:
        return False
    head = stream.read(len(MAGIC))
    stream.seek(0)
    return not MAGIC.startswith(head)


def _avro_records(stream: BinaryIO, piece: Piece, fields: Fields) -> Iterator[pa.Table]:
    header, kind = read_header(stream), piece.source.kind
    decoder = decoder_for(header.schema, kind.wanted(fields))
    contents: list[bytes] = []
    records = size = 0
    for count, content in read_blocks(stream, header, piece.start, piece.end):
        if size >= TABLE_BYTES:
            yield conform(decoder.decode(b"".join(contents), records), kind, fields)
            contents, records, size = [], 0, 0
        contents.append(content)
        records, size = records + count, size + len(content)
    yield conform(decoder.decode(b"".join(contents), records), kind, fields)


def _table_rows(stream: BinaryIO, fields: Fields) -> Iterator[dict[str, Any]]:
    parsers = {"broadcast_date": cells.date, "sentence_indexes": cells.integers, "ranked": cells.boolean}
    columns = [
        Column(
            name,
            parsers.get(name, cells.text),
            required=name in REFERENCES.required,
            aliases=tuple(m.sources[0] for m in REFERENCES.choices(name, fields) if len(m.sources) == 1),
        )
        for name in REFERENCES.schema.names
    ]
    try:
        yield from (row.values for row in read_table(stream, "", columns))
    except TableError as error:
        raise BadFileError(str(error).removeprefix(": ")) from None


def _check_table(stream: BinaryIO, fields: Fields) -> None:
    try:
        next(_table_rows(stream, fields), None)
    except BadFileError as error:
        raise ForeignFileError(str(error)) from None


def _table_records(stream: BinaryIO, piece: Piece, fields: Fields) -> Iterator[pa.Table]:
    rows = _table_rows(stream, fields)
    try:
        while some := list(itertools.islice(rows, TABLE_ROWS)):
            yield conform(pa.Table.from_pylist(some, REFERENCES.schema), REFERENCES, Fields())
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise BadFileError(f"a value cannot be used: {error}") from None
