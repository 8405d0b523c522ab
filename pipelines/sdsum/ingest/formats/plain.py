"""Plain text, also with times before each line, as Whisper and whisper.cpp print them."""

import re

from sdsum.ingest.formats import fields
from sdsum.ingest.speech import Recording, Span

_PRINTED_TIMES = re.compile(r"\s*\[([\d:.,]+)s? *--?> *([\d:.,]+)s?\]")
_PRINTED_START = re.compile(r"\s*\[(\d+(?::[0-5]\d){1,2}(?:[.,]\d+)?)\]")
_STOP = re.compile(r"[。！？!?]|\.(?!\S)")
_CHARS_PER_STOP = 400  # with fewer stops than this, text counts as unpunctuated


def read_plain(content: str) -> list[Recording]:
    """An empty line ends a sentence. So does any line end, unless punctuation shows it to be a wrap."""
    punctuated = len(_STOP.findall(content)) * _CHARS_PER_STOP >= len(content)
    spans: list[Span] = []
    after_gap = False
    for line in content.split("\n"):
        if times := _PRINTED_TIMES.match(line):
            spans.append(Span(line[times.end() :], fields.seconds(times[1]), fields.seconds(times[2])))
        elif start := _PRINTED_START.match(line):
            time = fields.seconds(start[1])
            if spans and spans[-1].start is not None and spans[-1].end is None:
                spans[-1] = spans[-1]._replace(end=time)
            spans.append(Span(line[start.end() :], time, opens_sentence=not punctuated))
        elif line.strip():
            spans.append(Span(line, opens_sentence=after_gap or not punctuated))
        after_gap = not line.strip()
    return [Recording([spans])]
