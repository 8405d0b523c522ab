"""Reading input files: each piece of a file gives parcels, and a survey of what it held."""

import itertools
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from sdsum.console import note
from sdsum.input.date_records import DateRecords, Days, add_up, keyed, pack
from sdsum.input.faults import BadFileError, ForeignFileError, Reject, UnfinishedFileError
from sdsum.input.file_tables import avro_tables, has_column, is_avro, reference_tables
from sdsum.input.folder_columns import folder_columns
from sdsum.input.listing import Scope
from sdsum.input.options import Fields, Mapped
from sdsum.input.records import FIRST_DATE, LAST_DATE, REFERENCES, SENTENCES, RecordType, conform
from sdsum.storage import File, storage_for
from sdsum_core.errors import UsageError

PIECE_BYTES = 4 << 20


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
        applicable = {mapped for name in kind.schema.names for mapped in kind.choices(name, fields)}
        complaint, fits, has_records = None, None, kind == SENTENCES
        for source in (source for source in sources if source.kind == kind):
            if fits and has_records and not lacking & applicable:
                break
            try:
                with storage_for(source.file.path).open(source.file.path) as stream:
                    has_records |= _check_start(stream, source, fields, lacking)
                fits = source.file.path
            except ForeignFileError as error:
                complaint = complaint or f"{source.file.path}: {error}"
            except BadFileError, OSError:
                continue  # the run sets it aside
        if complaint and not fits:
            raise UsageError(complaint)
        if kind == SENTENCES and not fits:
            lacking.clear()
        if fits and not has_records:
            note(f"{fits} holds no references, so no story is scored against it.")
    if lacking:
        raise UsageError(f"--field {min(map(str, lacking))}: no input file has such a field")


def _check_start(stream: BinaryIO, source: Source, fields: Fields, lacking: set[Mapped]) -> bool:
    """Return whether the file has records, and take the fields that it has out of `lacking`."""
    file, kind = source
    if is_avro(stream, kind):
        table = next(avro_tables(stream, file.path, kind, fields, 0, 0))
        names = {name.rsplit(".", up)[0] for name in table.column_names for up in range(name.count(".") + 1)}
        lacking -= {mapped for mapped in lacking if names.issuperset(mapped.sources)}
        conform(table, kind, fields)
        return stream.tell() < file.size
    in_folders = folder_columns(file.path)
    lacking -= {m for m in lacking if all(s in in_folders or has_column(stream, s) for s in m.sources)}
    try:
        return next(reference_tables(stream, file.path, fields), None) is not None
    except BadFileError as error:
        raise ForeignFileError(str(error)) from None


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
            for table in _tables(stream, piece, fields):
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


def _tables(stream: BinaryIO, piece: Piece, fields: Fields) -> Iterator[pa.Table]:
    file, kind = piece.source
    if not is_avro(stream, kind):
        return reference_tables(stream, file.path, fields)
    tables = avro_tables(stream, file.path, kind, fields, piece.start, piece.end)
    return (conform(table, kind, fields) for table in tables)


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
