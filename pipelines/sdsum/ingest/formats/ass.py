"""SubStation Alpha and its successor ASS, through pysubs2."""

import re

from sdsum.ingest.formats.cues import Cue, spans_of
from sdsum.ingest.formats.libraries import library_faults
from sdsum.ingest.speech import HOUR_S, Recording

_COLUMNS = re.compile(r"^\s*Format:\s*(\w+)((?:.*,)?)\s*Text\s*$", re.M | re.I)
_USUAL_COLUMNS = re.compile(r",start,end,style,(?:name|actor),marginl,marginr,marginv,effect,")
_COMMENT = re.compile(r"\{[^\\{}]*\}")


def is_ass(head: str) -> bool:
    return bool(re.search(r"^\[(?:Script Info|Events)\]\s*$", head, re.M | re.I))


def read_ass(content: str) -> list[Recording]:
    import pysubs2

    # pysubs2 takes the usual columns for granted, and would lose the text of any others.
    columns = _COLUMNS.search(content)
    if columns and not _USUAL_COLUMNS.fullmatch("".join(columns[2].lower().split())):
        raise ValueError("its Format line does not have the ten usual columns; export it as SRT or WebVTT")
    with library_faults("ASS"):
        events = list(pysubs2.SSAFile.from_string(content, "ssa" if "Marked" in content else "ass"))
    if sum(not event.is_comment for event in events) < len(
        re.findall(r"^\s*Dialogue:", content, re.M | re.I)
    ):
        raise ValueError("some of its Dialogue lines are damaged")
    if content.count("[Events]") == 1:  # lines come in any order, but joined files must not be shuffled
        events.sort(key=lambda event: event.start)
    cues = (
        Cue(event.start / 1000, event.end / 1000, _COMMENT.sub("", event.text), event.name.strip() or None)
        for event in events
        if not (event.is_comment or event.is_drawing)
    )
    return [
        Recording([spans_of(list(dict.fromkeys(cues)))], hour_s=HOUR_S)
    ]  # a line may be in several layers
