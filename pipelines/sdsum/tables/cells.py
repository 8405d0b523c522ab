"""Values as people and spreadsheets spell them.

Each function takes a CSV cell or a JSON value. One that it cannot read, or could read in two ways, raises
ValueError with the rest of a sentence that starts with the value: "'1,234' could be ...".
"""

import contextlib
import datetime
import functools
import json
import math
import re
import unicodedata
from collections.abc import Callable

_TIME_OF_DAY = re.compile(
    r"[T ]\s*(?P<hour>\d{1,2})(?::|(?<=T\d\d))(?P<minute>\d\d)(:?\d\d([.,]\d+)?)?\s*(?P<half>[AP]M)?"
    r"\s*(?P<offset>Z|(UTC|GMT)?[+-]\d\d(:?\d\d)?|UTC|GMT)?$",
    re.I,
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", re.I)
_LAYOUTS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)\s*([AP]M)?", re.I)
_TIMECODE = re.compile(r"(\d+:[0-5]\d:[0-5]\d)([:;])([0-5]\d)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_WHOLE = re.compile(r"[+-]?\d{1,19}")
_DECIMAL = re.compile(r"[0-9]{1,15}(?:\.[0-9]+)?")  # nearly every cell, so it is tried first
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "是"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "否"), False),
}


class AmbiguousError(ValueError):
    """The value could be read in two ways."""

    def __init__(self, one: object, other: object) -> None:
        super().__init__(f"could be {one} or {other}; write one of those")


def text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError("is not text")
    return str(value)


def date(value: object, zone: Callable[[], datetime.tzinfo] | None = None) -> datetime.date:
    """Return the date. Given a `zone`, a time with an offset (`22:30Z`) gets its date in that zone."""
    spelled = _plain(value)
    if ":" not in spelled and "T" not in spelled.upper():  # nearly every cell
        return _date(spelled)
    time = _TIME_OF_DAY.search(spelled)
    day = _date(spelled[: time.start()] if time else spelled)
    if not (zone and time and time["offset"]):
        return day
    offset = re.sub("^(UTC|GMT)", "", time["offset"].upper()) or "Z"
    clock = datetime.time.fromisoformat(f"{_hour(time['hour'], time['half']):02}:{time['minute']}{offset}")
    return datetime.datetime.combine(day, clock).astimezone(zone()).date()


def number(value: object) -> float:
    """Return the number. A point is a decimal mark; so is a comma, unless it might as well mark thousands."""
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        return float(value)
    spelled = _plain(value).replace("−", "-")
    if grouped := _GROUPED.fullmatch(spelled):
        mark = grouped[1]
        lone = len(re.findall(r"\D", spelled.lstrip("+-"))) == 1
        if lone and mark == ",":
            raise AmbiguousError(spelled.replace(",", "."), spelled.replace(",", ""))
        if not (lone and mark == "."):
            spelled = spelled.replace(mark, "")
    with contextlib.suppress(ValueError):
        if math.isfinite(result := float(spelled.replace(",", "."))):
            return result
    raise ValueError("is not a number")


def integer(value: object) -> int:
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:  # nearly every cell
        return int(value)
    spelled = _plain(value)
    if _WHOLE.fullmatch(spelled):
        return int(spelled)
    if re.fullmatch(r"[1-9]\d{0,2}[,.]\d{3}", spelled) and not spelled.endswith("000"):
        return int(re.sub(r"\D", "", spelled))  # as a fraction it would not be whole
    if re.fullmatch(r"[1-9]\d{0,2}\.000", spelled):
        raise AmbiguousError(spelled[:-4], spelled.replace(".", ""))
    if not (result := number(spelled)).is_integer():
        raise ValueError("is not a whole number")
    return int(result)


def fraction(value: object) -> float:
    spelled = _plain(value)
    result = number(spelled[:-1]) / 100 if spelled.endswith("%") else number(spelled)
    if not 0 <= result <= 1:
        raise ValueError("is not between 0 and 1; write 0.85 or 85%")
    return result


def seconds(value: object) -> float:
    """Return the seconds in `90.5`, `90.5s`, `1:30.5`, `0:01:30,500` or the timecode `00:01:30:12`.

    `12:01:30 AM` is a spreadsheet's way to show 0:01:30. Frames count as 25 a second, or 30 after the `;`
    of a drop-frame timecode; at any other rate the error is less than a second.
    """
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        return float(value)
    spelled = _plain(value)
    if timecode := _TIMECODE.fullmatch(spelled):
        frames = int(timecode[3]) / (30 if timecode[2] == ";" else 25)
        return round(seconds(timecode[1]) + min(frames, 0.99), 6)
    if ":" not in spelled:
        if (result := number(spelled.removesuffix("s"))) < 0:
            raise ValueError("is before the start of the media")
        return result
    clock = _CLOCK.fullmatch(spelled)
    if not clock or (clock[4] and not clock[1]):
        raise ValueError("is not a time; write seconds, M:SS, H:MM:SS or H:MM:SS:FF")
    hours = _hour(clock[1] or "0", clock[4])
    return round(hours * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", ".")), 6)


def boolean(value: object) -> bool:
    truth = value if isinstance(value, bool) else _TRUTHS.get(_plain(value).lower())
    if truth is None:
        raise ValueError("is neither true nor false")
    return truth


def integers(value: object) -> list[int]:
    """Return the numbers of a JSON array, or of `0 3 5`, `0,3,5`, `0;3;5` or `[0, 3, 5]` in a cell."""
    items = value if isinstance(value, list) else re.findall(r"[^\s,;|、]+", _plain(value).strip("[]{}()"))
    try:
        return [integer(item) for item in items]
    except ValueError:
        raise ValueError("is not a list of whole numbers; write it like 0 3 5") from None


def named_numbers(value: object) -> dict[str, float]:
    """Return the entries of a JSON object, which may be in a cell. A null is a missing entry."""
    with contextlib.suppress(ValueError, RecursionError):
        entries = json.loads(value) if isinstance(value, str) else value
        if isinstance(entries, dict):
            return {name: number(entry) for name, entry in entries.items() if entry is not None}
    raise ValueError('is not a set of named numbers; write it like {"pitch_mean": 180.5}')


def _hour(written: str, half_of_day: str | None) -> int:
    return int(written) % 12 + 12 * (half_of_day.upper() == "PM") if half_of_day else int(written)


def _plain(value: object) -> str:
    """Return the value as text, with full-width digits and no-break spaces made ordinary."""
    if isinstance(value, (list, dict)):
        raise ValueError("is not a single value")
    return unicodedata.normalize("NFKC", str(value)).strip()


@functools.lru_cache(maxsize=4096)
def _date(spelled: str) -> datetime.date:
    day = _WEEKDAY.sub("", spelled)
    day = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", day)
    day = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[-/.,年月日号號\s]+", " ", day).strip()
    day = re.sub(r"(?i)\bsept\b", "Sep", day)
    readings = set()
    for layout in _LAYOUTS:
        with contextlib.suppress(ValueError):
            readings.add(datetime.datetime.strptime(day, layout).date())
    if len(readings) > 1:
        raise AmbiguousError(min(readings), max(readings))
    if not readings:
        raise ValueError("is not a date with its year in full; write it like 2024-03-25")
    return readings.pop()
