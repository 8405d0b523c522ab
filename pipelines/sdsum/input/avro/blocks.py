"""The frames of an Avro container file.

Libraries return part of a truncated file without a word, and inflate a block to any size; so every frame
is checked here.
"""

import bz2
import lzma
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from typing import Any, BinaryIO, NamedTuple

from sdsum.input.faults import BadFileError, ForeignFileError, UnfinishedFileError

MAGIC = b"Obj\x01"
MAX_BLOCK_BYTES = 64 << 20
MAX_HEADER_BYTES = 4 << 20


class Header(NamedTuple):
    schema: bytes
    codec: str
    marker: bytes  # ends the header and every block
    size: int
    entries: dict[bytes, bytes]  # all of its metadata


def read_header(stream: BinaryIO) -> Header:
    magic = stream.read(len(MAGIC))
    if not MAGIC.startswith(magic):
        raise ForeignFileError("not an Avro file; `sdsum ingest` makes Avro from transcripts and tables")
    if not magic:
        raise UnfinishedFileError("the file is empty")
    entries = {}
    while count := _long(stream):
        if count < 0:
            _long(stream)
        for _ in range(abs(count)):
            key, value = (_exactly(stream, _long(stream), MAX_HEADER_BYTES - stream.tell()) for _ in "kv")
            entries[key] = value
    codec = entries.get(b"avro.codec", b"null").decode(errors="replace")
    if codec not in _CODECS:
        raise BadFileError(f"unknown codec {codec[:20]!r}; use one of {', '.join(_CODECS)}")
    return Header(entries.get(b"avro.schema", b""), codec, _exactly(stream, 16, 16), stream.tell(), entries)


def read_blocks(stream: BinaryIO, header: Header, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """Yield the record count and content of each block that begins in this range of the file."""
    position = header.size if start <= header.size else _next_block(stream, header, start, end)
    stream.seek(position)
    while position < end:
        records, size = _long(stream), _long(stream)
        if size > MAX_BLOCK_BYTES:
            raise _too_large()
        packed = _exactly(stream, size, MAX_BLOCK_BYTES)
        if _exactly(stream, 16, 16) != header.marker:
            raise BadFileError(f"corrupt: the block at byte {position:,} does not end with the file's marker")
        try:
            content = _CODECS[header.codec](packed)
        except BadFileError, MemoryError, ImportError:
            raise
        except Exception as error:  # each codec has exceptions of its own
            raise BadFileError(f"corrupt: the block at byte {position:,} does not unpack ({error})") from None
        if not 0 <= records <= len(content):
            raise BadFileError(f"corrupt: the block at byte {position:,} claims {records:,} records")
        yield records, content
        position = stream.tell()


def _next_block(stream: BinaryIO, header: Header, start: int, end: int) -> int:
    for position in range(start - 16, end, 1 << 18):
        stream.seek(max(position, 0))
        if (found := stream.read((1 << 18) + 16).find(header.marker)) >= 0:
            return min(max(position, 0) + found + 16, end)
    return end


def _long(stream: BinaryIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = _exactly(stream, 1, 1)[0]
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return (value >> 1) ^ -(value & 1)
    raise BadFileError("corrupt: a number in its framing never ends")


def _exactly(stream: BinaryIO, size: int, limit: int) -> bytes:
    if not 0 <= size <= limit:
        raise BadFileError(f"corrupt: its framing claims a length of {size:,} bytes")
    content = stream.read(size) if size else b""
    if len(content) < size:
        raise UnfinishedFileError("truncated: the file ends in the middle of its header or of a block")
    return content


def _too_large() -> BadFileError:
    return BadFileError(
        f"a block is corrupt or past the limit of {MAX_BLOCK_BYTES >> 20} MiB; write smaller blocks"
    )


def _streamed(decompressor: Any, packed: bytes) -> bytes:
    content = decompressor.decompress(packed, MAX_BLOCK_BYTES + 1)
    if len(content) > MAX_BLOCK_BYTES:
        raise _too_large()
    if not decompressor.eof:
        raise ValueError("it ends early")
    return content


def _snappy(packed: bytes) -> bytes:
    import cramjam

    if cramjam.snappy.decompress_raw_len(packed[:-4]) > MAX_BLOCK_BYTES:
        raise _too_large()
    content = bytes(cramjam.snappy.decompress_raw(packed[:-4]))
    if zlib.crc32(content) != int.from_bytes(packed[-4:], "big"):
        raise ValueError("its checksum is wrong")
    return content


def _lz4(packed: bytes) -> bytes:
    import lz4.block

    if int.from_bytes(packed[:4], "little") > MAX_BLOCK_BYTES:
        raise _too_large()
    return lz4.block.decompress(packed)


_CODECS: dict[str, Callable[[bytes], bytes]] = {
    "null": bytes,
    "deflate": lambda packed: _streamed(zlib.decompressobj(-15), packed),
    "snappy": _snappy,
    "zstandard": lambda packed: _streamed(zstd.ZstdDecompressor(), packed),
    "bzip2": lambda packed: _streamed(bz2.BZ2Decompressor(), packed),
    "xz": lambda packed: _streamed(lzma.LZMADecompressor(), packed),
    "lz4": _lz4,
}
