"""SRT and WebVTT. Their cues differ so little, and are mixed up so often, that one reader takes both."""

import itertools
import re
from collections.abc import Iterator

from sdsum.ingest.formats.cues import TIME, Cue, seconds, spans_of
from sdsum.ingest.spans import HOUR_S, Recording

_TIMING = re.compile(rf"^[^\S\n]*({TIME})[^\S\n]*-+>[^\S\n]*({TIME})(?!\S)", re.M)
_DAMAGED_TIMING = re.compile(
    r"\s*(?:\d+:\d\d:\d\d(?:[.,:;]\d|\W+\d+:\d\d:\d\d\s*$)|\S{0,20}\d[:.,]\d\S{0,20}\s*-->)"
)
_NOT_A_CUE = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)\s*$|WEBVTT")
_LANGUAGE = re.compile(r"^Language:\s*([\w-]+)", re.M)


def is_subtitles(head: str) -> bool:
    """Return whether the text has cues. Times with speech on the same line are stamps in plain text."""
    timing = _TIMING.search(head)
    rest = head[timing.end() :].partition("\n")[0].split() if timing else []
    return head.startswith("WEBVTT") or bool(timing and all(":" in setting for setting in rest))


def read_subtitles(content: str) -> list[Recording]:
    first = _TIMING.search(content)
    language = _LANGUAGE.search(content, 0, first.start() if first else len(content))
    return [Recording([spans_of(list(_cues(content)))], language[1] if language else None, hour_s=HOUR_S)]


def _cues(content: str) -> Iterator[Cue]:
    lines = content.split("\n")
    timings = list(_timings(lines))
    webvtt = content.lstrip().startswith("WEBVTT")
    if not timings and not webvtt:
        raise ValueError("it has no cues, which start with times such as 00:00:01,000 --> 00:00:04,000")
    heading = lines[: timings[0][0]] if timings else [*lines, ""]
    number = next((line.strip() for line in reversed(heading) if line.strip()), "")
    _check_heading(heading, webvtt)
    for (place, start, end), following in itertools.zip_longest(timings, timings[1:]):
        body = lines[place + 1 : following[0] if following else None]
        if following:
            body, number = _without_identifier(body, number, webvtt)
        yield Cue(start, end, "\n".join(_without_comments(body) if webvtt else body).rstrip())


def _check_heading(heading: list[str], webvtt: bool) -> None:
    """Refuse text before the first cue, since it has no times and skipping it loses words."""
    comment = False
    for number, (before, line) in enumerate(itertools.pairwise(["", *heading]), 1):
        if not before.strip():
            style_rule = "{" in line  # an empty line may have cut it off from its STYLE
            comment = webvtt and (style_rule or bool(_NOT_A_CUE.match(line.lstrip())))
        identifier = line.strip().isdecimal() or (webvtt and number == len(heading))
        if line.strip() and not comment and not identifier:
            raise ValueError(f"line {number} is text outside any cue; give it times, or delete it")


def _timings(lines: list[str]) -> Iterator[tuple[int, float, float]]:
    """Yield the place and times of each cue. Damaged times are a fault, since skipping them loses words."""
    for place, line in enumerate(lines):
        try:
            if timing := _TIMING.match(line):
                yield place, seconds(timing[1]), seconds(timing[2])
            elif _DAMAGED_TIMING.match(line) and not _is_comment(lines, place):
                raise ValueError
        except ValueError:
            raise ValueError(
                f"line {place + 1}: its times are damaged; write them like 00:00:01,000 --> 00:00:04,000"
            ) from None


def _is_comment(lines: list[str], place: int) -> bool:
    while place and lines[place - 1].strip():
        place -= 1
    return bool(_NOT_A_CUE.match(lines[place]))


def _without_identifier(body: list[str], previous: str, webvtt: bool) -> tuple[list[str], str]:
    """Return the lines without the next cue's number or name, and that number or name."""
    last = len(body) - 1
    while last >= 0 and not body[last].strip():
        last -= 1
    if last < 0:
        return body, ""
    identifier = body[last].strip()
    set_off = 0 < last == len(body) - 1 and not body[last - 1].strip()
    counts_on = identifier.isdecimal() and previous.isdecimal() and float(identifier) == float(previous) + 1
    if counts_on or (set_off and (webvtt or identifier.isdecimal())):
        return body[:last], identifier
    return body, ""


def _without_comments(body: list[str]) -> list[str]:
    blocks = [
        list(block) for filled, block in itertools.groupby(body, lambda line: bool(line.strip())) if filled
    ]
    first_is_text = bool(body and body[0].strip())
    return [
        line
        for place, block in enumerate(blocks)
        if not _NOT_A_CUE.match(block[0]) or (place == 0 and first_is_text)
        for line in block
    ]
