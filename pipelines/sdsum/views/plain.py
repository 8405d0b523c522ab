"""Users' text and times, made fit to print."""

import math

from sdsum.console import printable


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def known_time(seconds: float | None) -> float | None:
    return seconds if seconds is not None and 0 <= seconds < math.inf else None


def time_code(seconds: float | None) -> str:
    """`1:05` or `1:02:05`, as players show it; empty where the time is unknown."""
    if seconds is None:
        return ""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
