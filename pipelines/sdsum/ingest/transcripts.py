"""Reads a transcript's bytes into clean, timed speech. Its content tells its format, rather than its name."""

import re
from collections.abc import Callable

from sdsum.ingest.cleaning.broken_characters import BROKEN
from sdsum.ingest.cleaning.steps import cleaned
from sdsum.ingest.formats.ass import is_ass, read_ass
from sdsum.ingest.formats.ctm import is_ctm, read_ctm
from sdsum.ingest.formats.decoding import HEAD, check_size, decoded, with_line_feeds
from sdsum.ingest.formats.ebu_stl import is_stl, read_stl
from sdsum.ingest.formats.plain import read_plain, read_stamped_text
from sdsum.ingest.formats.recognisers.parsing import is_json
from sdsum.ingest.formats.recognisers.shapes import read_json
from sdsum.ingest.formats.scc import is_scc, read_scc
from sdsum.ingest.formats.segment_table import header_of, read_segment_table
from sdsum.ingest.formats.subtitles import is_subtitles, read_subtitles
from sdsum.ingest.formats.ttml import is_xml, read_ttml
from sdsum.ingest.paths.names import JSON_SUFFIXES, SUBTITLE_SUFFIXES, TRANSCRIPT_SUFFIXES
from sdsum.ingest.spans import NotATranscript, Recording

type _Reader = Callable[[str], list[Recording]]

_BY_CONTENT: list[tuple[Callable[[str], object], _Reader]] = [
    (is_json, read_json),
    (is_xml, read_ttml),
    (is_scc, read_scc),
    (is_ass, read_ass),
    (header_of, read_segment_table),
    (is_subtitles, read_subtitles),
    (is_ctm, read_ctm),
]
# For content of no known format. Unless it is plain text, this reader says what is wrong with it.
_BY_SUFFIX: dict[str, _Reader] = {
    **dict.fromkeys(TRANSCRIPT_SUFFIXES, read_plain),
    **dict.fromkeys(SUBTITLE_SUFFIXES, read_stamped_text),
    **dict.fromkeys(JSON_SUFFIXES, read_json),
    ".ctm": read_ctm,
    ".srt": read_subtitles,
    ".vtt": read_subtitles,
}
_MAX_LINES = 2_000_000
_STORY_ID_KEY = re.compile(r'\s*\{(?=[^\n]*"story[ _-]?id"\s*:)', re.I)
_STORY_ID_HEADING = re.compile(r'(?:[^\n]*[,;\t])?"?story[ _-]?id"?[,;\t]', re.I)


def is_table(head: bytes, suffix: str, encoding: str) -> bool:
    """Return whether a file that starts with these bytes holds sentence rows, rather than a transcript."""
    start = with_line_feeds(head[:HEAD].decode(encoding, "replace"))
    if _STORY_ID_KEY.match(start):
        return True
    if suffix in (".csv", ".tsv"):
        return _reader_by_content(start) is None
    return bool(_STORY_ID_HEADING.match(start))


def read_transcript(data: bytes, suffix: str, encoding: str) -> list[Recording]:
    """Return a file's recordings. Raise ValueError with the cause, or UnicodeError for a wrong encoding."""
    check_size(data, len(data), suffix)
    if is_stl(data):
        return list(map(cleaned, read_stl(data)))
    content = decoded(data, encoding)
    try:
        return list(map(cleaned, _read(content, suffix)))
    except ValueError as error:
        if isinstance(error, NotATranscript) and suffix != ".xml":  # such as a server's error page
            raise ValueError(str(error)) from None
        if BROKEN.search(content, 0, HEAD):  # a wrong encoding is the likelier cause
            raise UnicodeError from None
        raise


def _read(content: str, suffix: str) -> list[Recording]:
    read = _reader_by_content(content) or _BY_SUFFIX.get(suffix)
    if read is None:
        known = ", ".join(TRANSCRIPT_SUFFIXES)
        raise ValueError(f"its format is unknown; a transcript's name ends in one of {known}")
    if read not in (read_json, read_ctm) and content.count("\n") > _MAX_LINES:
        raise ValueError(f"it is past the limit of {_MAX_LINES:,} lines; split it")
    return read(content)


def _reader_by_content(content: str) -> _Reader | None:
    head = content[:HEAD].lstrip()
    return next((read for fits, read in _BY_CONTENT if fits(head)), None)
