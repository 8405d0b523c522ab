"""Users' text, times and dates, made fit to print."""

import datetime
import math

from sdsum.console import printable


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def known_time(seconds: float | None) -> float | None:
    """Return the seconds, or None if they are no position in a recording."""
    return seconds if seconds is not None and 0 <= seconds < math.inf else None


def time_code(seconds: float | None) -> str:
    """Return `1:05` or `1:02:05`, as players show it; nothing where the time is unknown."""
    if seconds is None:
        return ""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def duration(seconds: float | None) -> str:
    """Return `45 s`, `2 min` or `1 h 5 min`; nothing where it is unknown."""
    if seconds is None:
        return ""
    if round(seconds) < 90:
        return f"{round(seconds)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def long_date(date: datetime.date) -> str:
    return f"{date:%A} {date.day} {date:%B} {date.year}"


def short_date(date: datetime.date) -> str:
    return f"{date.day} {date:%b} {date.year}"
