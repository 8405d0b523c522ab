"""One input file, Avro or a table of references, to Arrow tables."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO
from zoneinfo import ZoneInfo

import pyarrow as pa

from sdsum.input.avro.blocks import MAGIC, read_blocks, read_header
from sdsum.input.avro.columns import decoder_for
from sdsum.input.faults import BadFileError
from sdsum.input.folder_columns import folder_columns, with_folder_columns
from sdsum.input.options import Fields, Mapped
from sdsum.input.records import REFERENCES, SENTENCES, RecordType, conform
from sdsum.tables import cells
from sdsum.tables.columns import Column
from sdsum.tables.reader import TableError, read_table

TABLE_BYTES = 8 << 20
TABLE_ROWS = 20_000


def is_avro(stream: BinaryIO, record_type: RecordType) -> bool:
    """Return whether the file is to be read as Avro. Only references may be anything else."""
    if record_type == SENTENCES:
        return True
    head = stream.read(len(MAGIC))
    stream.seek(0)
    return MAGIC.startswith(head)


def avro_tables(
    stream: BinaryIO, path: str, record_type: RecordType, fields: Fields, start: int, end: int
) -> Iterator[pa.Table]:
    """Yield the records of the blocks that begin in this range of bytes, under the file's own names."""
    header = read_header(stream)
    decoder = decoder_for(header.schema, record_type.wanted(fields))
    contents: list[bytes] = []
    records = size = 0
    for count, content in read_blocks(stream, header, start, end):
        if size >= TABLE_BYTES:
            yield with_folder_columns(decoder.decode(b"".join(contents), records), path)
            contents, records, size = [], 0, 0
        contents.append(content)
        records, size = records + count, size + len(content)
    yield with_folder_columns(decoder.decode(b"".join(contents), records), path)


def reference_tables(
    stream: BinaryIO, path: str, fields: Fields, size: int = TABLE_ROWS
) -> Iterator[pa.Table]:
    """Yield the references of a CSV, JSON Lines or workbook file, in our schema."""
    rows = (row.values for row in read_table(stream, "", _reference_columns(path, fields)))
    unit = _date_unit(fields)
    renamed = replace(fields, mapped=(Mapped("broadcast_date", ("broadcast_date",), unit),))
    try:
        while some := list(itertools.islice(rows, size)):
            table = pa.table({name: [row[name] for row in some] for name in REFERENCES.schema.names})
            yield conform(table, REFERENCES, renamed)
    except TableError as error:
        raise BadFileError(str(error).removeprefix(": ")) from None
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise BadFileError(f"a value cannot be used: {error}") from None


def has_column(stream: BinaryIO, heading: str) -> bool:
    """Return whether a table of references has this heading."""
    try:
        next(read_table(stream, "", [Column(heading, str, required=True, default="")]), None)
    except TableError:
        return False
    finally:
        stream.seek(0)
    return True


def _date_unit(fields: Fields) -> str | None:
    return next((mapped.unit for mapped in fields.mapped if mapped.name == "broadcast_date"), None)


def _reference_columns(path: str, fields: Fields) -> list[Column]:
    zone = ZoneInfo(fields.timezone) if fields.timezone else None

    def date(value: object) -> str:
        """Return the date as text, or a timestamp's number for `conform` to turn into a date."""
        try:
            return str(cells.date(value, (lambda: zone) if zone else None))
        except ValueError:
            if _date_unit(fields):
                return str(cells.number(value))
            raise

    parsers = {"broadcast_date": date, "sentence_indexes": cells.integers, "ranked": cells.boolean}
    in_folders, columns = folder_columns(path), []
    for name in REFERENCES.schema.names:
        headings = [m.sources[0] for m in REFERENCES.choices(name, fields) if len(m.sources) == 1]
        default = next(filter(None, map(in_folders.get, headings)), None)
        required = name in REFERENCES.required and default is None
        parse = parsers.get(name, cells.text)
        columns.append(Column(name, parse, required, default=default, preferred=tuple(headings)))
    return columns
