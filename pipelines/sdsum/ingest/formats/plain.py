"""Plain text, with or without time stamps, such as Whisper prints and LRC, SBV and Spruce STL files hold."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

from sdsum.ingest.formats.cues import seconds
from sdsum.ingest.speech import HOUR_S, Recording, Span, check_length
from sdsum_core.text.sentences import STOPS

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
# Without them, only where the file makes a habit of it.
_SEPARATOR = r"(?:\s*[-–—|,:：](?=\s|[^\x00-\x7f])|(?=\s|$|[^\x00-\x7f]))"
_AFTER_NAME = re.compile(rf"\s*{_NAME}\s*[\[(（]\s*(?P<start>{_CLOCK})\s*[\])）](?:\s*[:：]|\s*$)")
_HABITS = (
    re.compile(rf"\s*{_DATE}(?P<start>{_CLOCK}){_TO}(?P<end>{_CLOCK}){_SEPARATOR}"),
    re.compile(rf"\s*{_DATE}(?P<start>{_CLOCK})\s*$"),
    re.compile(rf"\s*{_DATE}(?P<start>{_CLOCK}){_SEPARATOR}"),
    re.compile(r"\s*(?P<start>\d+\.\d+)s?(?:\s*[-–,]\s*|\s+)(?P<end>\d+\.\d+)s?(?::|,|(?=\s))"),
    re.compile(r"(?P<start>\d+)\t(?P<end>\d+)\t"),
    re.compile(rf"\s*[\[(]?(?P<start>{_IN_UNITS.pattern}|\d+\.\d+)[\])]?{_SEPARATOR}"),
    _AFTER_NAME,
    re.compile(rf"\s*{_NAME}(?:\s+[-–|])?\s+(?P<start>{_CLOCK}):?\s*$"),
)
_TRAILING = re.compile(rf"\s*[\[(#](?P<start>{_CLOCK})(?:-\d)?[\])#]\s*$")
# What LRC, Spruce and Whisper's console write before the speech.
_SETTING = re.compile(
    r"\[(?:by|ti|ar|al|au|re|ve|length|offset):[^\]]*\]\s*$|\$\w+\s*=|//|Detect(?:ed|ing) language\b"
)
_COLUMNS = re.compile(
    r"^(?:[^\n]{0,80}?\d\.\d+\s+\d+\.\d|\{\d+\}\{\d+\}|\[\d+\]\[\d+\]|\d+\s+\d+\s"
    r"|[^\n]{0,80}\d:\d\d:\d\d|\s*x(?:min|max) =)",
    re.M,
)
_STOP = re.compile(rf"[{STOPS.replace('.', '')}]|\.(?!\S)")
_CHARS_PER_STOP = 400  # with fewer stops than this, text counts as unpunctuated


def read_plain(content: str) -> list[Recording]:
    """Return a span for each line or stamp. A line ends a sentence, unless punctuation shows a wrap."""
    check_length(len(content), with_markup=True)
    punctuated = len(_STOP.findall(content)) * _CHARS_PER_STOP >= len(content)
    lines = [part for line in content.split("\n") for part in _cut_at_stamps(line)]
    spans: list[Span] = []
    wrapped: defaultdict[int, list[str]] = defaultdict(list)  # the further lines of stamped spans
    after_gap = has_text = False
    for line, stamp in zip(lines, _stamps(lines), strict=True):
        if stamp:
            spans.append(_stamped(line, stamp, punctuated))
            has_text = bool(spans[-1].text.strip())
        elif not line.strip() or (not spans and _SETTING.match(line)):
            pass
        elif spans and spans[-1].start is not None and not (after_gap and has_text):
            wrapped[len(spans) - 1].append(line)
            has_text = True
        else:
            spans.append(Span(line, opens_sentence=after_gap or not punctuated))
        after_gap = not line.strip()
    for number, more in wrapped.items():
        spans[number] = spans[number]._replace(text="\n".join([spans[number].text, *more]))
    sample = [span.text[:200] for span in spans[:200]]
    if len(sample) > 1 and len(_COLUMNS.findall("\n".join(sample))) > 0.6 * len(sample):
        raise ValueError("its lines hold times in a layout that is not read; export it as SRT or WebVTT")
    clock = any(":" in line for line in lines[:50])
    return [Recording([spans], hour_s=HOUR_S if clock else 0)]


def _cut_at_stamps(line: str) -> list[str]:
    """Return the line cut before each stamp inside it. One at its end is the time at which it ends."""
    if "[" not in line[1:] or _TRAILING.search(line) or _AFTER_NAME.match(line):
        return [line]
    return [part for part in _INNER.split(line) if part.strip()]


def _stamps(lines: Sequence[str]) -> list[re.Match[str] | None]:
    """Return each line's time stamp, if it has one."""
    found = list(map(_BRACKETED.match, lines))
    if any(found) or not any(":" in line or line.lstrip()[:1].isdigit() for line in lines):
        return found
    for habit in _HABITS:
        if _is_habit(found := list(map(habit.match, lines)), lines):
            # Where stamps have hours from the start, one without is a spoken time that opens a wrapped line.
            shapes = [stamp["start"].count(":") for stamp in found if stamp]
            return [
                stamp if stamp and stamp["start"].count(":") >= min(shapes[0], 2) else None for stamp in found
            ]
    found = [_TRAILING.search(line, max(len(line) - 40, 0)) for line in lines]
    return found if _is_habit(found, lines) else [None] * len(lines)


def _is_habit(found: Sequence[re.Match[str] | None], lines: Sequence[str]) -> bool:
    stamps = [stamp for stamp in found if stamp]
    if not stamps:
        return False
    exact = sum(stamp["start"].count(":") > 1 or bool(stamp.groupdict().get("end")) for stamp in stamps)
    filled = sum(bool(line.strip()) for line in lines)
    paragraphs = sum(
        bool(line.strip()) and not before.strip() for before, line in itertools.pairwise(["", *lines])
    )
    alone = all(stamp.end() == len(stamp.string) and not stamp.start() for stamp in stamps)
    if exact and (alone or len(stamps) == filled or (exact > 1 and len(stamps) >= 0.2 * filled)):
        return True
    # A list of times of day, such as a station's schedule, starts late and keeps to round minutes.
    starts = [_seconds(stamp["start"]) for stamp in stamps[:3]]
    is_schedule = starts[0] >= 300 and sum(start % 5 > 0 for start in starts) < 2
    plausible = len(stamps) > 1 and starts == sorted(starts) and not is_schedule
    return plausible and (
        alone or len(stamps) >= 0.6 * filled or (paragraphs > 1 and len(stamps) >= 0.8 * paragraphs)
    )


def _seconds(stamp: str) -> float:
    if not (spelled := _IN_UNITS.fullmatch(stamp)):
        return seconds(stamp)
    hours, minutes, rest = spelled.groups("0")[:3] if spelled[3] else spelled.groups("0")[3:]
    return int(hours) * HOUR_S + int(minutes) * 60 + float(rest)


def _stamped(line: str, stamp: re.Match[str], punctuated: bool) -> Span:
    start, end, speaker = (stamp.groupdict().get(name) for name in ("start", "end", "speaker"))
    if stamp.re is _TRAILING:
        return Span(line[: stamp.start()], None, seconds(start or ""), opens_sentence=not punctuated)
    text = line[stamp.end() :]
    if end and "," in stamp[0]:  # Spruce STL breaks lines with a bar
        text = text.replace("|", "\n")
    return Span(
        text,
        _seconds(start or ""),
        seconds(end) if end else None,
        speaker,
        opens_sentence=not (punctuated or end),
    )
