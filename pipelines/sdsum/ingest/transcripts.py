"""Reads a transcript's bytes into clean, timed speech. Its format is told by its shape, not its name."""

import codecs
import contextlib
import dataclasses
import re
from collections.abc import Callable, Sequence

from sdsum.ingest import clocks, times
from sdsum.ingest.cleaning.broken_characters import BROKEN
from sdsum.ingest.cleaning.steps import cleaned
from sdsum.ingest.formats import ass, ctm, ebu_stl, json_shapes, scc, segment_table, subtitles, ttml
from sdsum.ingest.formats.plain import read_plain
from sdsum.ingest.speech import HOUR_S, NotATranscript, Recording, Track, check_length

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_CUE_SUFFIXES = (".vtt", ".srt", ".ttml", ".dfxp", ".itt", ".xml", ".stl", ".scc", ".ass", ".ssa")
# From the format that tells the most to the one that tells the least.
SUFFIXES = (*_JSON_SUFFIXES, ".ctm", *_CUE_SUFFIXES, ".sbv", ".csv", ".tsv", ".lrc", ".txt")

MAX_TRANSCRIPT_BYTES = 256 << 20  # of JSON and CTM, which spend most of their bytes on times
MAX_TEXT_BYTES = 64 << 20
_MAX_LINES = 2_000_000
_HEAD = 1 << 16

_MARKED_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_XML_ENCODING = re.compile(rb"<\?xml[^>]* encoding=[\"'](?!(?i:utf-?(?:16|32)))([\w-]+)")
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
_STORY_ID_KEY = re.compile(r'\s*\{(?=[^\n]*"story[ _-]?id"\s*:)', re.I)
_STORY_ID_HEADING = re.compile(r'(?:[^\n]*[,;\t])?"?story[ _-]?id"?[,;\t]', re.I)
_JSON_TEXT = re.compile(rb'"(?:text|transcript)": ?"[^"]*')
_DATA = re.compile(r"""[{,]\s*["']\w+["']\s*:\s*["'\[{\d]""")

type _Reader = Callable[[str], list[Recording]]


def is_table(head: bytes, suffix: str, encoding: str) -> bool:
    """Return whether a file that starts with these bytes holds sentence rows, rather than a transcript."""
    start = _with_line_feeds(head[:_HEAD].decode(_declared_encoding(head) or encoding, "replace"))
    if suffix in (".csv", ".tsv"):
        return _reader_by_shape(start) is None or bool(_STORY_ID_KEY.match(start))
    return bool(_STORY_ID_KEY.match(start) or _STORY_ID_HEADING.match(start))


def check_size(head: bytes, size: int, suffix: str) -> None:
    """Raise ValueError for a file that is too large to be read, given its first bytes."""
    roomy = suffix == ".ctm" or json_shapes.is_json(head[:_HEAD].decode("utf-8-sig", "replace"))
    if size > (limit := MAX_TRANSCRIPT_BYTES if roomy else MAX_TEXT_BYTES):
        raise ValueError(f"it is past the limit of {limit >> 20} MB for its format; split it")


def read_transcript(data: bytes, suffix: str, encoding: str) -> list[Recording]:
    """Return a file's recordings. Raise ValueError with the cause, or UnicodeError for a wrong encoding."""
    check_size(data[:_HEAD], len(data), suffix)
    if ebu_stl.is_stl(data):
        return [_checked(recording) for recording in ebu_stl.read_stl(data)]
    content = _decoded(data, encoding)
    try:
        read = _reader_by_shape(content) or _reader_by_suffix(suffix)
        if read not in (json_shapes.read_json, ctm.read_ctm) and content.count("\n") > _MAX_LINES:
            raise ValueError(f"it is past the limit of {_MAX_LINES:,} lines; split it")
        return [_checked(recording) for recording in read(content)]
    except ValueError as error:
        if isinstance(error, NotATranscript) and suffix != ".xml":  # such as a server's error page
            raise ValueError(str(error)) from None
        if BROKEN.search(content, 0, _HEAD):  # a wrong encoding is the likelier cause
            raise UnicodeError from None
        raise


def _decoded(data: bytes, encoding: str) -> str:
    for signature, kind in _NOT_TEXT.items():
        if re.match(signature, data, re.S):
            raise ValueError(f"it is {kind}")
    if len(data) > MAX_TEXT_BYTES:
        _check_json_text(data)
    encoding = _declared_encoding(data) or encoding
    utf8 = codecs.lookup(encoding).name == "utf-8"
    content = data.decode(encoding, "surrogateescape" if utf8 else "strict")  # see `broken_characters`
    if content.count("\0") > len(content) / 10:  # UTF-16 without its mark, or no text at all
        raise UnicodeError
    content = _with_line_feeds(_COLOUR.sub("", content) if "\x1b" in content else content)
    if not content or content.isspace():
        raise ValueError("the file is empty")
    return content


def _declared_encoding(data: bytes) -> str | None:
    """Return the encoding that the file itself names. The option may be meant for the files beside it."""
    if declared := _XML_ENCODING.match(data):
        with contextlib.suppress(LookupError, UnicodeError):
            b"<".decode(name := declared[1].decode())
            return name
    return next((name for mark, name in _MARKED_ENCODINGS.items() if data.startswith(mark)), None)


def _with_line_feeds(content: str) -> str:
    return content.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _check_json_text(data: bytes) -> None:
    """Refuse too much speech before parsing, which takes ten times the file's size in memory."""
    size = 0
    for text in _JSON_TEXT.finditer(data):
        if (size := size + text.end() - text.start()) > MAX_TEXT_BYTES:
            raise ValueError(f"its speech is past the limit of {MAX_TEXT_BYTES >> 20} MB; split it")


def _reader_by_shape(content: str) -> _Reader | None:
    head = content[:_HEAD].lstrip()
    shapes: Sequence[tuple[Callable[[str], object], _Reader]] = (
        (json_shapes.is_json, json_shapes.read_json),
        (ttml.is_xml, ttml.read_ttml),
        (scc.is_scc, scc.read_scc),
        (ass.is_ass, ass.read_ass),
        (segment_table.header_of, segment_table.read_segment_table),
        (subtitles.is_subtitles, subtitles.read_subtitles),
        (ctm.is_ctm, ctm.read_ctm),
    )
    return next((read for has_shape, read in shapes if has_shape(head)), None)


def _reader_by_suffix(suffix: str) -> _Reader:
    """Return the reader for a file of no known shape. Unless it is text, that reader says what is wrong."""
    if suffix not in SUFFIXES:
        raise ValueError(f"its format is unknown; a transcript's name ends in one of {', '.join(SUFFIXES)}")
    if suffix in _JSON_SUFFIXES:
        return json_shapes.read_json
    readers = {".ctm": ctm.read_ctm, ".srt": subtitles.read_subtitles, ".vtt": subtitles.read_subtitles}
    return readers.get(suffix, _read_timed_text if suffix in _CUE_SUFFIXES else read_plain)


def _read_timed_text(content: str) -> list[Recording]:
    recordings = read_plain(content)
    if all(span.start is None for span in recordings[0].tracks[0]):
        raise ValueError("it is not in the format that its name ends in, and has no times")
    return recordings


def _checked(recording: Recording) -> Recording:
    """Return the recording with its text cleaned and its times in seconds from its start."""
    tracks = recording.tracks
    check_length(_characters(tracks), with_markup=True)
    for track in tracks:
        if len(_DATA.findall("".join([span.text[:_HEAD] for span in track[:100]]))) >= 2:
            raise ValueError("it has JSON where its speech should be; save only the recogniser's result")
    per_second, notes = clocks.unit_of(tracks, bare=not recording.hour_s)
    if per_second != 1:
        tracks = [times.retimed(track, lambda time: time / per_second) for track in tracks]
    results = list(map(cleaned, tracks))
    tracks = [spans for spans, _ in results]
    check_length(_characters(tracks))
    notes = [*recording.notes, *notes, *(note for _, found in results for note in found)]
    if origin_s := recording.origin_s or clocks.origin_of(tracks, recording.hour_s):
        shift_s = origin_s * recording.hour_s / HOUR_S
        tracks = [times.retimed(track, lambda time: max(time - shift_s, 0)) for track in tracks]
        notes.append(f"its timecode {times.clock(origin_s)} was taken as the recording's start")
    return dataclasses.replace(recording, tracks=tracks, origin_s=origin_s, notes=notes)


def _characters(tracks: Sequence[Track]) -> int:
    return sum(len(span.text) for track in tracks for span in track)
