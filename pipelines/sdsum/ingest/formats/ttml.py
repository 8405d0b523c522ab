"""TTML and its profiles (EBU-TT, IMSC, SMPTE-TT, DFXP and iTT), through ttconv."""

import re
from xml.etree import ElementTree

from sdsum.ingest.formats.cues import spans_of
from sdsum.ingest.formats.libraries import NON_DROP_HOUR_S, cues_of, library_faults
from sdsum.ingest.spans import HOUR_S, NotATranscript, Recording
from sdsum.ingest.text import letters

_START = re.compile(r"<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?tt[\s>]|html|SAMI|Error>|\w+[^<>]*>\s*<\w+ \w+=)", re.I)
_TTML = "{http://www.w3.org/ns/ttml}"
_OLD_TTML = re.compile(r"http://www\.w3\.org/2006/(?:04|10)/ttaf1(#style(?=[\"']))?")
_XML = "{http://www.w3.org/XML/1998/namespace}"
_METADATA, _PARAMETER = _TTML[:-1] + "#metadata}", _TTML[:-1] + "#parameter}"


def is_xml(head: str) -> bool:
    return bool(_START.match(head))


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
    with library_faults("TTML") as errors:
        document = to_model(ElementTree.ElementTree(root))
        cues = list(cues_of(document.get_body(), 0, None, word_times=True))
    if bad := next((error for error in errors if re.match("Bad (begin|end|dur)", error)), None):
        raise ValueError(f"a time in it is damaged: {bad.rpartition(': ')[2]}")
    if len(cues) < sum(bool(letters(_own_text(paragraph))) for paragraph in paragraphs):
        raise ValueError("some of its paragraphs last no time, or are nested as TTML does not allow")
    if not cues and "image" in content.lower():
        raise ValueError("its subtitles are pictures, not text")
    rate = [root.get(_PARAMETER + name, "") for name in ("timeBase", "frameRateMultiplier", "dropMode")]
    slow = rate[0] == "smpte" and rate[1].split() == ["1000", "1001"] and rate[2] in ("", "nonDrop")
    spans = spans_of(sorted(cues, key=lambda cue: cue.start))
    return [Recording([spans], document.get_lang() or None, hour_s=NON_DROP_HOUR_S if slow else HOUR_S)]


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
    for body in root.findall(f"{_TTML}body[{_TTML}p]"):  # ttconv skips paragraphs that are in no division
        division = ElementTree.Element(_TTML + "div")
        division[:], body[:] = list(body), [division]
    return root


def _own_text(element: ElementTree.Element) -> str:
    spans = (_own_text(child) if child.tag == _TTML + "span" else "" for child in element)
    return "".join([element.text or "", *spans, *(child.tail or "" for child in element)])
