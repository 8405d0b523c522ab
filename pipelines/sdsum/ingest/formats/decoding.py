"""A transcript's bytes as text, unless it is too large or is no text at all."""

import re

from sdsum.ingest.formats.recognisers.parsing import is_json
from sdsum.tables.encodings import check_mark

MAX_TRANSCRIPT_BYTES = 256 << 20  # of JSON and CTM, which spend most of their bytes on times
MAX_TEXT_BYTES = 64 << 20
HEAD = 1 << 16  # enough of a file's start to tell its format

_NOT_TEXT = {
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "compressed; unpack it first",
    rb"PK\x03\x04": "a zip archive or an Office document; unpack it, or save it as text",
    rb"%PDF-|\xd0\xcf\x11\xe0|\{\\rtf": "a PDF, Word or RTF document; save it as text",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
    rb"Obj\x01|PAR1\x15": "binary data (Avro or Parquet), not a transcript",
    rb"RIFF....(?:WAVE|AVI )|ID3[\0-\4]|fLaC|OggS\0|\0...ftyp|\x1aE\xdf\xa3|\x89PNG|\xff\xd8\xff": (
        "binary sound, video or a picture, not a transcript"
    ),
}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # of a terminal's saved output, around times and all
_JSON_TEXT = re.compile(rb'"(?:text|transcript)": ?"[^"]*')


def check_size(head: bytes, size: int, suffix: str) -> None:
    """Raise ValueError for a file that is too large to be read, given its first bytes."""
    roomy = suffix == ".ctm" or is_json(head[:HEAD].decode("utf-8-sig", "replace"))
    if size > (limit := MAX_TRANSCRIPT_BYTES if roomy else MAX_TEXT_BYTES):
        raise ValueError(f"it is past the limit of {limit >> 20} MB for its format; split it")


def decoded(data: bytes, encoding: str) -> str:
    """Return the file's text, or raise ValueError. Raise UnicodeError if it is not in this encoding."""
    for signature, kind in _NOT_TEXT.items():
        if re.match(signature, data, re.S):
            raise ValueError(f"it is {kind}")
    if len(data) > MAX_TEXT_BYTES:
        _check_json_text(data)
    check_mark(data, encoding)
    # whisper.cpp cuts characters in two; `cleaning/broken_characters.py` mends those, and refuses the rest.
    content = data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    if content.count("\0") > len(content) / 10:  # UTF-16, or no text at all
        raise UnicodeError
    content = with_line_feeds(_COLOUR.sub("", content) if "\x1b" in content else content)
    if not content or content.isspace():
        raise ValueError("the file is empty")
    return content


def with_line_feeds(content: str) -> str:
    return content.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _check_json_text(data: bytes) -> None:
    """Refuse too much speech before parsing, which takes ten times the file's size in memory."""
    size = 0
    for text in _JSON_TEXT.finditer(data):
        if (size := size + text.end() - text.start()) > MAX_TEXT_BYTES:
            raise ValueError(f"its speech is past the limit of {MAX_TEXT_BYTES >> 20} MB; split it")
