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

_TIME_OF_DAY = re.compile(
    r"[T ]\s*\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([AP]M)?\s*(Z|UTC|[+-]\d\d:?\d\d)?$", re.I
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", re.I)
_LAYOUTS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)\s*([AP]M)?", re.I)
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


def date(value: object) -> datetime.date:
    return _date(_plain(value))


def number(value: object) -> float:
    """A point is a decimal mark; so is a comma, unless it might as well mark thousands."""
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
    """`90.5`, `90.5s`, `1:30.5` or `0:01:30,500`; also `12:01:30 AM`, a spreadsheet's way to show 0:01:30."""
    spelled = _plain(value)
    if ":" not in spelled:
        if (result := number(spelled.removesuffix("s"))) < 0:
            raise ValueError("is before the start of the media")
        return result
    clock = _CLOCK.fullmatch(spelled)
    if not clock or (clock[4] and not clock[1]):
        raise ValueError("is not a time; write seconds, M:SS or H:MM:SS, with decimals in place of frames")
    hours = int(clock[1] or 0)
    if clock[4]:
        hours = hours % 12 + 12 * (clock[4].upper() == "PM")
    return round(hours * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", ".")), 6)


def boolean(value: object) -> bool:
    truth = value if isinstance(value, bool) else _TRUTHS.get(_plain(value).lower())
    if truth is None:
        raise ValueError("is neither true nor false")
    return truth


def integers(value: object) -> list[int]:
    """A JSON array, or `0 3 5`, `0,3,5`, `0;3;5` or `[0, 3, 5]` in a cell."""
    items = value if isinstance(value, list) else re.findall(r"[^\s,;|、]+", _plain(value).strip("[]{}()"))
    try:
        return [integer(item) for item in items]
    except ValueError:
        raise ValueError("is not a list of whole numbers; write it like 0 3 5") from None


def named_numbers(value: object) -> dict[str, float]:
    """A JSON object, also in a cell. A null is a missing entry."""
    with contextlib.suppress(ValueError, RecursionError):
        entries = json.loads(value) if isinstance(value, str) else value
        if isinstance(entries, dict):
            return {name: number(entry) for name, entry in entries.items() if entry is not None}
    raise ValueError('is not a set of named numbers; write it like {"pitch_mean": 180.5}')


def _plain(value: object) -> str:
    """Full-width digits and no-break spaces become ordinary ones."""
    if isinstance(value, (list, dict)):
        raise ValueError("is not a single value")
    return unicodedata.normalize("NFKC", str(value)).strip()


@functools.lru_cache(maxsize=4096)
def _date(spelled: str) -> datetime.date:
    day = _WEEKDAY.sub("", _TIME_OF_DAY.sub("", spelled))
    day = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", day)
    day = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[-/.,年月日号號\s]+", " ", day).strip()
    readings = set()
    for layout in _LAYOUTS:
        with contextlib.suppress(ValueError):
            readings.add(datetime.datetime.strptime(day, layout).date())
    if len(readings) > 1:
        raise AmbiguousError(min(readings), max(readings))
    if not readings:
        raise ValueError("is not a date with its year in full; write it like 2024-03-25")
    return readings.pop()
