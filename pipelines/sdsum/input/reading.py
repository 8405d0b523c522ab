"""Reading pieces of input files. Each gives its records by date, and a digest of what it held."""

import errno
import io
import itertools
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

import pyarrow as pa

from sdsum.input.avro.blocks import Header, read_blocks, read_header
from sdsum.input.avro.columns import decoder_for
from sdsum.input.date_records import DateRecords, keyed, pack, pack_contents, pack_files, records_of
from sdsum.input.faults import BadFileError, Reject, UnfinishedFileError
from sdsum.input.file_tables import TABLE_BYTES, avro_tables, is_avro, reference_tables
from sdsum.input.files import Source
from sdsum.input.folder_columns import folder_columns, with_folder_columns
from sdsum.input.ingested import HEADER_KEY, FileContents
from sdsum.input.options import Fields
from sdsum.input.records import FIRST_DATE, LAST_DATE, SENTENCES, conform
from sdsum.input.spill import in_batches
from sdsum.storage import storage_for

PIECE_BYTES = 4 << 20
SMALL_FILE_BYTES = 256 << 10  # up to this size, files are decoded together

# Faults of the file itself. Any other, such as that of a failing disk, ends the run.
_UNREADABLE = (None, errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.EACCES, errno.EPERM)


class Piece(NamedTuple):
    source: Source
    start: int
    end: int
    days: Container[int]  # those whose records are wanted

    @property
    def cost(self) -> int:
        """The rough work of reading it, in bytes: even an empty file has to be opened."""
        return self.end - self.start + 4_000


class FileDigest(NamedTuple):
    """What a file, or a piece of it, held."""

    source: Source
    totals: bytes  # DAY_TOTALS, of all its dates
    keyless: int = 0  # records with no story or date
    fault: BadFileError | None = None  # then none of the file's records may be used
    promised: int | None = None  # the number of records that its header gives

    @property
    def path(self) -> str:
        return self.source.file.path

    @property
    def reject(self) -> Reject | None:
        if self.fault:
            return Reject(self.path, str(self.fault))
        if self.keyless:
            years = f"from {FIRST_DATE.year} to {LAST_DATE.year}"
            return Reject(
                self.path, f"records with no story_id, or no broadcast_date {years}: {self.keyless:,}"
            )
        return None


class PickledWhole[Item](list[Item]):
    """A list that Beam pickles in one go. It pickles a plain list item by item, repeating what they share."""


def pieces_of(source: Source, days: Container[int]) -> list[Piece]:
    size = source.file.size
    splittable = source.kind == SENTENCES or source.file.path.lower().endswith(".avro")
    starts = range(0, size, PIECE_BYTES) if splittable and size else [0]
    return [Piece(source, start, end, days) for start, end in itertools.pairwise([*starts, size])]


def batches_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Return the pieces in lists that are each worth a call of `read_pieces`."""
    return [PickledWhole(batch) for batch in in_batches(pieces, lambda piece: piece.cost, PIECE_BYTES)]


def read_pieces(pieces: Sequence[Piece], fields: Fields) -> Iterator[list[DateRecords] | FileDigest]:
    """Yield the records of the wanted dates, and a digest for each piece."""
    alike: dict[object, list[_SmallFile]] = {}
    size = 0
    for piece in pieces:
        if small := _open_small(piece):
            folders = tuple(folder_columns(piece.source.file.path).items())
            alike.setdefault((small.schema, folders, id(piece.days)), []).append(small)
            size += len(small.content)
        else:
            yield from _read_alone(piece, fields)
        if size >= TABLE_BYTES or piece is pieces[-1]:
            for files in alike.values():
                yield from _read_together(files, fields)
            alike, size = {}, 0


def whole_files(digests: Iterable[FileDigest]) -> list[FileDigest]:
    """Return a digest for each file, in order of path, from the digests of its pieces."""
    joined: dict[str, FileDigest] = {}
    for digest in digests:
        if before := joined.get(digest.path):
            digest = FileDigest(
                digest.source,
                before.totals + digest.totals,
                before.keyless + digest.keyless,
                min(filter(None, (before.fault, digest.fault)), key=str, default=None),
                before.promised if digest.promised is None else digest.promised,
            )
        joined[digest.path] = digest
    return [_counted(joined[path]) for path in sorted(joined)]


def _counted(digest: FileDigest) -> FileDigest:
    """Return the digest, with a fault if the file does not have the records that its header promises."""
    if digest.fault or digest.promised in (None, found := records_of(digest.totals) + digest.keyless):
        return digest
    reason = f"it has {found:,} records, but `sdsum ingest` wrote {digest.promised:,}; ingest it again"
    return digest._replace(fault=UnfinishedFileError(reason))


def _read_alone(piece: Piece, fields: Fields) -> Iterator[list[DateRecords] | FileDigest]:
    file, kind = piece.source
    storage, totals, keyless, fault, promised = storage_for(file.path), b"", 0, None, None
    try:
        with storage.open(file.path) as stream:
            if kind == SENTENCES and not piece.start and (contents := _contents(read_header(stream))):
                (totals, note), promised = pack_contents(contents, file.path), contents.records
                yield _wanted([note], piece)
            stream.seek(0)
            for table in _tables(stream, piece, fields):
                usable = keyed(table)
                more, packed = pack(usable, kind, file.path)
                totals, keyless = totals + more, keyless + len(table) - len(usable)
                yield _wanted(packed, piece)
        if storage.stat(file.path) != file:
            raise UnfinishedFileError("the file changed while it was being read")
    except BadFileError as error:
        fault = type(error)(str(error))  # without the traceback, which holds on to the data
    except OSError as error:
        if error.errno not in _UNREADABLE:
            raise OSError(error.errno, error.strerror, file.path) from error
        fault = BadFileError(f"cannot be read: {error.strerror or error}")
    yield FileDigest(piece.source, totals, keyless, fault, promised)


def _tables(stream: BinaryIO, piece: Piece, fields: Fields) -> Iterator[pa.Table]:
    file, kind = piece.source
    if not is_avro(stream, kind):
        return reference_tables(stream, file.path, fields)
    tables = avro_tables(stream, file.path, kind, fields, piece.start, piece.end)
    return (conform(table, kind, fields) for table in tables)


class _SmallFile(NamedTuple):
    piece: Piece
    schema: bytes
    contents: FileContents | None
    records: int
    content: bytes  # its blocks, unpacked


def _open_small(piece: Piece) -> _SmallFile | None:
    """Return None unless the piece is all of a small, sound file of sentences."""
    file, kind = piece.source
    if kind != SENTENCES or file.size > min(SMALL_FILE_BYTES, PIECE_BYTES):
        return None
    try:
        packed, version = storage_for(file.path).read(file.path)
        if packed is None or version != file.version or len(packed) != file.size:
            return None
        header = read_header(stream := io.BytesIO(packed))
        records, content = 0, bytearray()
        for count, block in read_blocks(stream, header, 0, file.size):
            records += count
            content += block
            if len(content) > TABLE_BYTES:
                return None
        small = _SmallFile(piece, header.schema, _contents(header), records, bytes(content))
    except BadFileError, OSError:
        return None
    return None if small.contents and small.contents.records != records else small


def _read_together(files: Sequence[_SmallFile], fields: Fields) -> Iterator[list[DateRecords] | FileDigest]:
    """Decode files of one schema in one go, which costs little more than decoding one of them."""
    paths, counts = [file.piece.source.file.path for file in files], [file.records for file in files]
    try:
        decoder = decoder_for(files[0].schema, SENTENCES.wanted(fields))
        table = decoder.decode(b"".join(file.content for file in files), sum(counts))
        table = conform(with_folder_columns(table, paths[0]), SENTENCES, fields)
        is_sound = len(keyed(table)) == len(table)
    except BadFileError:
        is_sound = False
    if not is_sound:  # read one by one, to find which of them is at fault
        for file in files:
            yield from _read_alone(file.piece, fields)
        return
    totals, packed = pack_files(table, SENTENCES, paths, counts)
    for file, path, held in zip(files, paths, totals, strict=True):
        if file.contents:
            noted, note = pack_contents(file.contents, path)
            held += noted
            packed.append(note)
        yield FileDigest(file.piece.source, held)
    yield _wanted(packed, files[0].piece)


def _contents(header: Header) -> FileContents | None:
    entry = header.entries.get(HEADER_KEY.encode())
    return None if entry is None else FileContents.parse(entry)


def _wanted(packed: Iterable[DateRecords], piece: Piece) -> list[DateRecords]:
    return PickledWhole(records for records in packed if records.day in piece.days)
