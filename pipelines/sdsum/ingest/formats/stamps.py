"""Finds the time stamps in lines of plain text, and tells them from times that are spoken."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from sdsum.ingest.formats.cues import seconds
from sdsum.ingest.spans import HOUR_S

_CLOCK = r"\d{1,3}(?::[0-5]\d){1,2}(?:[.,:;]\d{1,6})?(?![\d:]\d)"
_DATE = r"(?:\d{4}[-/]\d\d[-/]\d\d[ T])?"
_TO = r"\s*(?:-{1,2}>|[-–—~,→]|to|\s)\s*"
_NUMBER = r"\d+(?:\.\d+)?"
_IN_UNITS = re.compile(rf"(?:(\d+)[h时時])?(?:(\d+)[m分])?({_NUMBER})[s秒]|(\d\d)\.([0-5]\d)\.([0-5]\d)")
_NAME = r"(?P<speaker>[^\W\d][\w .'-]{0,29}?)"
# In brackets, a time is always a stamp.
_BRACKETED = re.compile(
    rf"\s*[\[(【（<]\s*{_DATE}(?P<start>{_CLOCK}|{_NUMBER}(?:s|(?=\s*-+>))|\d+\.\d+(?={_TO}\d+\.\d+\]))"
    rf"(?:{_TO}(?P<end>{_CLOCK}|{_NUMBER}s?))?\s*[\])】）>](?::(?= ))?"
)
_INNER = re.compile(r"(?=\[\d+:\d\d:\d\d(?:[.,]\d+)?\])")
# Other stamps count only if the file keeps to one of these layouts.
_SEPARATOR = r"(?:\s*[-–—|,:：](?=\s|[^\x00-\x7f])|(?=\s|$|[^\x00-\x7f]))"
_AFTER_NAME = re.compile(rf"\s*{_NAME}\s*[\[(（]\s*(?P<start>{_CLOCK})\s*[\])）](?:\s*[:：]|\s*$)")
_COUNT = re.compile(rf"\s*\[(?P<start>\d+)\]{_SEPARATOR}")
_TRAILING = re.compile(rf"\s*[\[(#](?P<start>{_CLOCK})(?:-\d)?[\])#]\s*$")
_LAYOUTS = (
    re.compile(rf"\s*{_DATE}(?P<start>{_CLOCK}){_TO}(?P<end>{_CLOCK}){_SEPARATOR}"),  # 0:01 - 0:04 Rain
    re.compile(rf"\s*{_DATE}(?P<start>{_CLOCK})\s*$"),  # 0:01, on a line of its own
    re.compile(rf"\s*{_DATE}(?P<start>{_CLOCK}){_SEPARATOR}"),  # 0:01 Rain
    re.compile(r"\s*(?P<start>\d+\.\d+)s?(?:\s*[-–,]\s*|\s+)(?P<end>\d+\.\d+)s?(?::|,|(?=\s))"),  # 1.0 4.0
    re.compile(r"(?P<start>\d+)\t(?P<end>\d+)\t"),  # 1000 4000
    re.compile(rf"\s*[\[(]?(?P<start>{_IN_UNITS.pattern}|\d+\.\d+)[\])]?{_SEPARATOR}"),  # 0m01s, or 1.0
    _COUNT,  # [7] Rain
    _AFTER_NAME,  # Ann (0:01): Rain
    re.compile(rf"\s*{_NAME}(?:\s+[-–|])?\s+(?P<start>{_CLOCK}):?\s*$"),  # Ann 0:01
)

type _Found = Sequence[re.Match[str] | None]  # for each line


class Stamped(NamedTuple):
    """A line that has a stamp."""

    text: str  # without the stamp
    start: float | None
    end: float | None
    speaker: str | None = None


def cut_at_stamps(line: str) -> list[str]:
    """Return the line cut before each stamp inside it. One at its end is the time at which it ends."""
    if "[" not in line[1:] or _TRAILING.search(line) or _AFTER_NAME.match(line):
        return [line]
    return [part for part in _INNER.split(line) if part.strip()]


def stamped_lines(lines: Sequence[str]) -> list[Stamped | None]:
    """Return what each line's stamp says, or None for a line that has none."""
    return [_stamped(stamp) if stamp else None for stamp in _stamps(lines)]


def _stamps(lines: Sequence[str]) -> _Found:
    found = list(map(_BRACKETED.match, lines))
    if any(found) or not any(":" in line or line.lstrip().lstrip("[(")[:1].isdigit() for line in lines):
        return found
    for layout in _LAYOUTS:
        if _are_stamps(found := list(map(layout.match, lines)), lines):
            # Where the first stamp has hours, a time without them is spoken, and opens a wrapped line.
            colons = min(next(filter(None, found))["start"].count(":"), 2)
            return [stamp if stamp and stamp["start"].count(":") >= colons else None for stamp in found]
    found = [_TRAILING.search(line, max(len(line) - 40, 0)) for line in lines]
    return found if _are_stamps(found, lines) else [None] * len(lines)


def _are_stamps(found: _Found, lines: Sequence[str]) -> bool:
    """Return whether the times that one layout finds are regular enough to be stamps."""
    stamps = [stamp for stamp in found if stamp]
    if not stamps:
        return False
    filled = sum(bool(line.strip()) for line in lines)
    alone = all(stamp.span() == (0, len(stamp.string)) for stamp in stamps)
    # Nobody says a time with hours, minutes and seconds, or with an end.
    exact = sum(stamp["start"].count(":") > 1 or bool(stamp.groupdict().get("end")) for stamp in stamps)
    if exact and (alone or len(stamps) == filled or (exact > 1 and len(stamps) >= 0.2 * filled)):
        return True

    starts = [_seconds(stamp["start"]) for stamp in stamps[:3]]
    # A list of times of day, such as a station's schedule, starts late and keeps to round minutes.
    is_schedule = starts[0] >= 300 and sum(start % 5 > 0 for start in starts) < 2
    if len(stamps) < 2 or starts != sorted(starts) or is_schedule or _number_lines(stamps):
        return False
    paragraphs = sum(
        bool(line.strip()) and not before.strip() for before, line in itertools.pairwise(["", *lines])
    )
    return alone or len(stamps) >= 0.6 * filled or (paragraphs > 1 and len(stamps) >= 0.8 * paragraphs)


def _number_lines(stamps: Sequence[re.Match[str]]) -> bool:
    """Return whether the numbers in brackets only count the lines, as `[1]`, `[2]`, `[3]` do."""
    if stamps[0].re is not _COUNT:
        return False
    steps = [int(after["start"]) - int(stamp["start"]) for stamp, after in itertools.pairwise(stamps)]
    return min(steps) < 0 or 2 * steps.count(1) > len(steps)


def _stamped(stamp: re.Match[str]) -> Stamped:
    line, start, groups = stamp.string, stamp["start"], stamp.groupdict()
    if stamp.re is _TRAILING:
        return Stamped(line[: stamp.start()], None, seconds(start))
    text, end = line[stamp.end() :], groups.get("end")
    if end and "," in stamp[0]:  # Spruce STL breaks lines with a bar
        text = text.replace("|", "\n")
    return Stamped(text, _seconds(start), seconds(end) if end else None, groups.get("speaker"))


def _seconds(stamp: str) -> float:
    if not (spelled := _IN_UNITS.fullmatch(stamp)):
        return seconds(stamp)
    hours, minutes, rest = spelled.groups("0")[:3] if spelled[3] else spelled.groups("0")[3:]
    return int(hours) * HOUR_S + int(minutes) * 60 + float(rest)
