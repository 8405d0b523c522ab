"""SubStation Alpha and its successor ASS, through pysubs2."""

import re

from sdsum.ingest.formats.cues import Cue, spans_of
from sdsum.ingest.formats.libraries import library_faults
from sdsum.ingest.spans import HOUR_S, Recording

_COLUMNS = re.compile(r"^\s*Format:(.*,\s*Text)\s*$", re.M | re.I)
_DIALOGUE = re.compile(r"^[^\S\n]*Dialogue:(.*)", re.M | re.I)
_COMMENT = re.compile(r"\{[^\\{}]*\}")


def is_ass(head: str) -> bool:
    return bool(re.search(r"^\[(?:Script Info|Events)\]\s*$", head, re.M | re.I))


def read_ass(content: str) -> list[Recording]:
    import pysubs2

    if columns := _COLUMNS.search(content):
        names = "".join(columns[1].lower().replace("actor", "name").split()).split(",")
        content = _DIALOGUE.sub(lambda line: _in_usual_columns(line[1], names), content)
    with library_faults("ASS"):
        events = list(pysubs2.SSAFile.from_string(content, "ssa" if "Marked" in content else "ass"))
    if sum(not event.is_comment for event in events) < len(_DIALOGUE.findall(content)):
        raise ValueError("some of its Dialogue lines are damaged")
    if content.count("[Events]") == 1:  # lines come in any order, but joined files must not be shuffled
        events.sort(key=lambda event: event.start)
    cues = (
        Cue(event.start / 1000, event.end / 1000, _COMMENT.sub("", event.text), event.name.strip() or None)
        for event in events
        if not (event.is_comment or event.is_drawing)
    )
    distinct = list(dict.fromkeys(cues))  # a line may be in several layers
    return [Recording([spans_of(distinct)], hour_s=HOUR_S)]


def _in_usual_columns(line: str, names: list[str]) -> str:
    """Return a Dialogue line with the ten columns that pysubs2 expects, whatever the Format line says."""
    row = dict(zip(names, line.split(",", len(names) - 1), strict=False))
    if not row.keys() >= {"start", "end", "text"}:
        raise ValueError("some of its Dialogue lines are damaged")
    return f"Dialogue: 0,{row['start']},{row['end']},Default,{row.get('name', '')},0,0,0,,{row['text']}"
