"""EBU STL (Tech 3264): a header of 1,024 bytes, then blocks of 128.

ttconv decodes the text. Its own reader would keep comments, and drop subtitles whose times overlap.
"""

import re
import struct
from collections.abc import Iterator
from typing import Any

from sdsum.ingest.formats.cues import Cue, spans_of
from sdsum.ingest.formats.libraries import leaves_of, library_faults
from sdsum.ingest.spans import HOUR_S, Recording

_HEADER_BYTES = 1024
_BLOCK = struct.Struct("<3xBx4s4s2xB112s")  # extension number, start, end, comment flag, text
_USER_DATA, _LAST_BLOCK = 0xF0, 0xFF
_PRE_ROLL_S = 600


def is_stl(data: bytes) -> bool:
    return bool(re.match(rb"[\d ]{3}STL\d\d\.01", data))


def read_stl(data: bytes) -> list[Recording]:
    from ttconv.stl.datafile import DataFile

    if len(data) < _HEADER_BYTES or (len(data) - _HEADER_BYTES) % _BLOCK.size:
        raise ValueError("its EBU STL is cut short")
    with library_faults("EBU STL"):
        header = DataFile(data[:_HEADER_BYTES])
        cues = list(_subtitles(data, header))
    start = header.gsi.TCP  # of the programme, as HHMMSSFF
    origin_s = int(start[:2]) * HOUR_S + int(start[2:4]) * 60 + int(start[4:6]) if start.isdigit() else 0
    # A subtitle or two long before that are a label for the file. More show that the header is wrong.
    labels = [cue for cue in cues if cue.start < origin_s - _PRE_ROLL_S]
    shown = [cue for cue in cues if cue.start >= origin_s - _PRE_ROLL_S]
    if len(labels) > 2 or not shown or shown[0].start > origin_s + HOUR_S - _PRE_ROLL_S:
        labels, shown, origin_s = [], cues, 0
    notes = [f"the subtitle {cue.text[:40]!r}, long before the programme, was left out" for cue in labels]
    language = header.get_language() or None
    return [Recording([spans_of(shown)], language, origin_s=origin_s, notes=notes, hour_s=HOUR_S)]


def _subtitles(data: bytes, header: Any) -> Iterator[Cue]:
    from ttconv import model
    from ttconv.stl import tf

    rate, text = int(data[6:8]), b""
    for extension, start, end, comment, field in _BLOCK.iter_unpack(data[_HEADER_BYTES:]):
        if comment or _USER_DATA <= extension < _LAST_BLOCK:
            continue
        text += field.rstrip(b"\x8f")
        if extension == _LAST_BLOCK:
            paragraph = model.P(header.get_document())
            # A code for a colour takes the place of a space.
            tf.to_model(paragraph, False, header.get_cct(), re.sub(rb"[\0-\x20]+", b" ", text))
            shown = "".join(leaf for leaf, _ in leaves_of(paragraph, 0))
            yield Cue(_seconds(start, rate), _seconds(end, rate), shown)
            text = b""


def _seconds(timecode: bytes, rate: int) -> float:
    hours, minutes, seconds, frames = timecode
    return hours * HOUR_S + minutes * 60 + seconds + frames / rate
