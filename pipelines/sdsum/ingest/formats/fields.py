"""Values as recognisers write them, any of which may be missing."""

import math
import reprlib
from collections.abc import Callable
from typing import Any

from sdsum.tables import cells

Json = Any


def text(value: Json) -> str:
    if not isinstance(value, str) and value is not None:
        raise ValueError(f"{reprlib.repr(value)} stands where text should be")
    return value or ""


def seconds(value: Json, per_second: int = 1) -> float | None:
    time = number(value, cells.seconds)
    return None if time is None else max(time, 0) / per_second


def interval(value: Json, per_second: int = 1) -> tuple[float | None, float | None]:
    if not isinstance(value, list) or len(value) != 2:
        raise ValueError(f"{reprlib.repr(value)} stands where a start and an end should be")
    return seconds(value[0], per_second), seconds(value[1], per_second)


def confidence(value: Json) -> float | None:
    score = number(value)
    return min(score, 1) if score is not None and 0 <= score <= 1.001 else None  # rounding passes 1


def label(value: Json) -> str | None:
    return None if value is None else str(value).strip() or None


def number(value: Json, parse: Callable[[object], float] = cells.number) -> float | None:
    if isinstance(value, (float, int)):
        return value if math.isfinite(value) else None
    try:
        return None if value is None else parse(value)
    except ValueError as error:
        raise ValueError(f"{reprlib.repr(value)} {error}") from None
