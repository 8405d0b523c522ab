"""Scenarist's SCC, which holds the codes of CEA-608 captions, through ttconv."""

import re

from sdsum.ingest.formats.cues import spans_of
from sdsum.ingest.formats.libraries import NON_DROP_HOUR_S, cues_of, library_faults
from sdsum.ingest.spans import HOUR_S, Recording

_SCC_LINE = re.compile(r"\s*(\d\d:\d\d:\d\d[:;.,]\d\d)((?:\s+[\da-fA-F]{4})*)\s*")


def is_scc(head: str) -> bool:
    line = _SCC_LINE.fullmatch(head.partition("\n")[0])
    return head.startswith("Scenarist_SCC") or bool(line and line[2])


def read_scc(content: str) -> list[Recording]:
    from ttconv.scc.reader import to_model

    lines = []
    for number, line in enumerate(content.split("\n"), 1):
        if found := _SCC_LINE.fullmatch(line):
            lines.append(f"{re.sub('[.,]', ';', found[1])}\t{' '.join(found[2].split())}")
        elif line.strip() and not line.startswith("Scenarist_SCC"):
            raise ValueError(f"line {number} is not a timecode and then codes of four hexadecimal digits")
    with library_faults("SCC") as warnings:
        cues = list(cues_of(to_model("\n".join(lines)).get_body(), 0, None, word_times=False))
    other_channel = any("Channel 2" in warning for warning in warnings)
    if not cues and (other_channel or re.search(r"\s[2-7a-f][\da-f]{3}\b", "\n".join(lines).lower())):
        raise ValueError("its text is never shown on caption channel 1, which is the one that is read")
    notes = ["only caption channel 1 was read"] if other_channel else []
    drops_frames = any(";" in line for line in lines)
    return [Recording([spans_of(cues)], notes=notes, hour_s=HOUR_S if drops_frames else NON_DROP_HOUR_S)]
