"""The files of a run, and checking their first bytes before it starts."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO, NamedTuple

from sdsum.console import note
from sdsum.input.faults import BadFileError, ForeignFileError
from sdsum.input.file_tables import avro_tables, has_column, is_avro, reference_tables
from sdsum.input.folder_columns import folder_columns
from sdsum.input.listing import Scope
from sdsum.input.options import Fields, Mapped
from sdsum.input.records import REFERENCES, SENTENCES, RecordType, conform
from sdsum.storage import File, storage_for
from sdsum_core.errors import UsageError


class Source(NamedTuple):
    file: File
    kind: RecordType


def list_sources(inputs: Scope, references: Scope, may_be_empty: bool = False) -> list[Source]:
    """Return the files of sentences, then those of references. A file that both cover holds references."""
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
        return next(reference_tables(stream, file.path, fields, size=1), None) is not None
    except BadFileError as error:
        raise ForeignFileError(str(error)) from None
