"""The subtitles that broadcasters keep: TTML and EBU-TT, SCC and EBU STL through ttconv, ASS through pysubs2.

Both libraries are made for display, and skip what they cannot show. Here that is mended first, or refused.
They are imported only when needed, since they are slow to load.
"""

import contextlib
import logging
import re
import struct
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from sdsum.ingest.formats.cues import Cue, spans_of
from sdsum.ingest.speech import NotATranscript, Recording, letters

type _Element = Any  # of ttconv's model

_NON_DROP_HOUR_S = 3603.6  # an hour of timecode that counts 30 frames a second, played at 29.97
_TTML = "{http://www.w3.org/ns/ttml}"
_OLD_TTML = re.compile(r"http://www\.w3\.org/2006/(?:04|10)/ttaf1(#style(?=[\"']))?")
_XML = "{http://www.w3.org/XML/1998/namespace}"
_METADATA, _PARAMETER = _TTML[:-1] + "#metadata}", _TTML[:-1] + "#parameter}"
_SCC_LINE = re.compile(r"\s*(\d\d:\d\d:\d\d[:;.,]\d\d)((?:\s+[\da-fA-F]{4})*)\s*")
_STL_HEADER, _STL_BLOCK = 1024, struct.Struct("<xHBx4s4s2xB112s")
_STL_LAST_BLOCK, _STL_USER_DATA = 0xFF, 0xF0


def is_xml(head: str) -> bool:
    return bool(
        re.match(r"<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?tt[\s>]|html|SAMI|\w+[^<>]*>\s*<\w+ \w+=)", head, re.I)
    )


def is_scc(head: str) -> bool:
    return head.startswith("Scenarist_SCC") or bool(
        (line := _SCC_LINE.fullmatch(head.split("\n")[0])) and line[2]
    )


def is_ass(head: str) -> bool:
    return bool(re.search(r"^\[(?:Script Info|Events)\]\s*$", head, re.M | re.I))


def is_stl(data: bytes) -> bool:
    return bool(re.match(rb"[\d ]{3}STL\d\d\.01", data))


def read_ttml(content: str) -> list[Recording]:
    from ttconv.imsc.reader import to_model

    root = _ttml_root(content)
    names = {
        agent.get(_XML + "id"): agent.findtext(_METADATA + "name") for agent in root.iter(_METADATA + "agent")
    }
    paragraphs = list(root.iter(_TTML + "p"))
    for element in (*paragraphs, *root.iter(_TTML + "span")):
        if element.get("end") == element.get("begin"):
            element.attrib.pop("end", None)
        if agent := element.get(_METADATA + "agent"):
            element.text = f"<v {names.get(agent) or agent}>{element.text or ''}"
    with _library_faults("TTML") as errors:
        document = to_model(ElementTree.ElementTree(root))
        cues = list(_cues(document.get_body(), 0, None, word_times=True))
    if bad := next((error for error in errors if re.match("Bad (begin|end|dur)", error)), None):
        raise ValueError(f"a time in it is damaged: {bad.rpartition(': ')[2]}")
    if len(cues) < sum(bool(letters(_own_text(paragraph))) for paragraph in paragraphs):
        raise ValueError("some of its paragraphs last no time, or are nested as TTML does not allow")
    if not cues and "image" in content.lower():
        raise ValueError("its subtitles are pictures, not text")
    rate = [root.get(_PARAMETER + name, "") for name in ("timeBase", "frameRateMultiplier", "dropMode")]
    slow = rate[0] == "smpte" and rate[1].split() == ["1000", "1001"] and rate[2] in ("", "nonDrop")
    return [_recording(sorted(cues, key=lambda cue: cue.start), document.get_lang(), slow)]


def read_scc(content: str) -> list[Recording]:
    from ttconv.scc.reader import to_model

    lines = []
    for number, line in enumerate(content.split("\n"), 1):
        if found := _SCC_LINE.fullmatch(line):
            lines.append(f"{re.sub('[.,]', ';', found[1])}\t{' '.join(found[2].split())}")
        elif line.strip() and not line.startswith("Scenarist_SCC"):
            raise ValueError(f"line {number} is not a timecode and then codes of four hexadecimal digits")
    with _library_faults("SCC") as warnings:
        cues = list(_cues(to_model("\n".join(lines)).get_body(), 0, None, word_times=False))
    other_channel = any("Channel 2" in warning for warning in warnings)
    if not cues and (other_channel or re.search(r"\s[2-7a-f][\da-f]{3}\b", "\n".join(lines).lower())):
        raise ValueError("its text is never shown on caption channel 1, which is the one that is read")
    notes = ["only caption channel 1 was read"] if other_channel else []
    return [_recording(cues, None, ";" not in content, notes)]


def read_stl(data: bytes) -> list[Recording]:
    """ttconv decodes the text. Its reader would keep comments, and drop subtitles whose times overlap."""
    from ttconv import model
    from ttconv.stl import datafile, tf

    if len(data) < _STL_HEADER or (len(data) - _STL_HEADER) % _STL_BLOCK.size:
        raise ValueError("its EBU STL is cut short")
    rate = int(data[6:8]) or 25
    cues, text = [], b""
    with _library_faults("EBU STL"):
        header = datafile.DataFile(data[:_STL_HEADER])
        for _, extension, start, end, comment, field in _STL_BLOCK.iter_unpack(data[_STL_HEADER:]):
            if comment or _STL_USER_DATA <= extension < _STL_LAST_BLOCK:
                continue
            text += field.rstrip(b"\x8f")
            if extension == _STL_LAST_BLOCK:
                paragraph = model.P(header.get_document())
                # A code for a colour takes the place of a space.
                tf.to_model(paragraph, False, header.get_cct(), re.sub(rb"[\0-\x20]+", b" ", text))
                times = (
                    ((hour * 60 + minute) * 60 + second + frame / rate)
                    for hour, minute, second, frame in (start, end)
                )
                cues.append(Cue(next(times), next(times), "".join(leaf for leaf, _ in _leaves(paragraph, 0))))
                text = b""
    first = header.gsi.TCP
    origin_s = int(first[:2]) * 3600 + int(first[2:4]) * 60 + int(first[4:6]) if first.isdigit() else 0
    # What comes long before the programme's start is a label for the file, which is never shown.
    shown = [cue for cue in cues if cue.start >= origin_s - 600]
    if len(shown) < max(len(cues) - 2, 1):
        shown, origin_s = cues, 0
    notes = [
        f"the subtitle {cue.text[:40]!r}, long before the programme's start, was left out"
        for cue in cues
        if cue.start < origin_s - 600
    ]
    return [Recording([spans_of(shown)], header.get_language() or None, None, origin_s, notes, 3600)]


def read_ass(content: str) -> list[Recording]:
    import pysubs2

    with _library_faults("ASS"):
        events = pysubs2.SSAFile.from_string(
            content, "ass" if "v4.00+" in content.lower() or "Layer" in content else "ssa"
        )
    shown = sorted(
        (event for event in events if not (event.is_comment or event.is_drawing)),
        key=lambda event: event.start,
    )
    if not events and re.search(r"^\s*Dialogue", content, re.M | re.I):
        raise ValueError("its Dialogue lines are damaged")
    # A line may be drawn in several layers.
    cues = dict.fromkeys(
        Cue(
            event.start / 1000,
            event.end / 1000,
            re.sub(r"\{[^\\{}]*\}", "", event.text),
            event.name.strip() or None,
        )
        for event in shown
    )
    return [_recording(list(cues), None, False)]


def _recording(
    cues: list[Cue], language: str | None, non_drop: bool, notes: list[str] | None = None
) -> Recording:
    return Recording(
        [spans_of(cues)], language or None, notes=notes or (), hour_s=_NON_DROP_HOUR_S if non_drop else 3600
    )


def _ttml_root(content: str) -> ElementTree.Element:
    if not re.search(r"<(?:\w+:)?tt[\s>]", content):
        raise NotATranscript("it is XML or HTML, but not TTML; export the transcript as SRT or WebVTT")
    if "<!ENTITY" in content:
        raise ValueError("its XML defines entities, which TTML has no use for")
    content = _OLD_TTML.sub(lambda old: _TTML[1:-1] + ("#styling" if old[1] else ""), content.strip())
    try:
        root = ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        raise ValueError(f"its XML is damaged or cut short ({error})") from None
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = _TTML + element.tag
    return root


def _own_text(element: ElementTree.Element) -> str:
    spans = (_own_text(child) if child.tag == _TTML + "span" else "" for child in element)
    return "".join([element.text or "", *spans, *(child.tail or "" for child in element)])


def _cues(element: _Element, origin: float, latest: float | None, word_times: bool) -> Iterator[Cue]:
    """Yield a cue for each paragraph. An element's times count from its parent's start."""
    if element is None:
        return
    start = origin + float(element.get_begin() or 0)
    end = latest if element.get_end() is None else origin + float(element.get_end())
    if type(element).__name__ != "P":
        for child in element:
            yield from _cues(child, start, end, word_times)
        return
    leaves = list(_leaves(element, start))
    starts = [time for text, time in leaves if text.strip()]
    if word_times and len(set(starts)) > 1:
        leaves = [
            (f"<{time // 60:.0f}:{time % 60:06.3f}>{text}" if text.strip() else text, time)
            for text, time in leaves
        ]
    if starts:
        start = min(starts) if word_times else start
        yield Cue(start, start if end is None else end, "".join(text for text, _ in leaves))


def _leaves(element: _Element, start: float) -> Iterator[tuple[str, float]]:
    """Yield each piece of text with the time at which it appears."""
    for child in element:
        match type(child).__name__:
            case "Text":
                yield re.sub(r"\s+", " ", child.get_text()), start
            case "Br":
                yield "\n", start
            case "Rt" | "Rtc" | "Rp":  # a reading shown above the text
                pass
            case _:
                yield from _leaves(child, start + float(child.get_begin() or 0))


@contextlib.contextmanager
def _library_faults(name: str) -> Iterator[list[str]]:
    """Collect what ttconv would print, and turn a library's failure into the file's fault."""
    messages: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            messages.append(
                str(record.msg)
                + (f": {record.args[0]}" if isinstance(record.args, tuple) and record.args else "")
            )

    logger, handler = logging.getLogger("ttconv"), Collector()
    before = logger.propagate, logger.level
    logger.addHandler(handler)
    logger.propagate = False
    logger.setLevel(logging.WARNING)
    try:
        yield messages
    except Exception as error:  # neither library has an exception of its own for a damaged file
        raise ValueError(f"its {name} is damaged ({type(error).__name__}: {error})") from None
    finally:
        logger.removeHandler(handler)
        logger.propagate = before[0]
        logger.setLevel(before[1])
