"""Values as recognisers write them, any of which may be missing."""

import functools
import math
import re
import reprlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sdsum.ingest.spans import Span, check_length
from sdsum.tables import cells
from sdsum.tables.columns import plain_key

type Json = Any

TEXT_KEYS = ("punctuatedword", "word", "text", "transcript", "sentence", "content", "token")
_UNIT = r"(?:time|offset)?(?:in)?(?:sec(?:ond)?s?|s|ms|millis(?:econds)?)?"
# Of a start, an end, a duration, a speaker and a confidence, as `plain_key` spells them.
_KEY_PATTERNS = (
    rf"(?:start|begin|from){_UNIT}|(?:offset|time|timestamp|timecode|tcin)(?:s|ms)?|in",
    rf"(?:end|stop|to){_UNIT}|tcout|out",
    rf"dur(?:ation)?{_UNIT}",
    r"speaker(?:id|label|name)?|spk",
    r"probability|score|confidence|conf",
)


class Keys(NamedTuple):
    """The keys under which a record has each of these."""

    text: str | None
    start: str | None
    end: str | None
    duration: str | None
    speaker: str | None
    confidence: str | None
    in_ms: bool  # as the start's key says


@functools.lru_cache(maxsize=256)
def keys_of(names: tuple[str, ...]) -> Keys:
    plain = {plain_key(name): name for name in names}
    text = next((plain[key] for key in TEXT_KEYS if key in plain), None)
    likely_first = sorted(plain, key=lambda key: not key.startswith(("start", "begin", "end")))
    start, end, duration, speaker, score = (
        next((plain[key] for key in likely_first if re.fullmatch(pattern, key)), None)
        for pattern in _KEY_PATTERNS
    )
    in_ms = bool(re.search("ms$|millis", plain_key(start or "")))
    return Keys(text, start, end, duration, speaker, score, in_ms)


def timed_text(record: Json, per_second: int = 1) -> Span:
    """Return a word or a segment from a record with any of the usual keys."""
    keys, get = keys_of(tuple(record.keys())), record.get
    if keys.text is None:
        raise KeyError("text")
    if isinstance(nested := get(keys.start), dict) and keys_of(tuple(nested)).start:
        return timed_text({key: value for key, value in record.items() if key != keys.start} | nested)
    per_second = 1000 if keys.in_ms else per_second
    if isinstance(start := get(keys.start), list):
        start, end = interval(start, per_second)
    else:
        start, end = seconds(start, per_second), seconds(get(keys.end), per_second)
    if end is None and start is not None and (length := seconds(get(keys.duration), per_second)) is not None:
        end = start + length
    return Span(text(get(keys.text)), start, end, label(get(keys.speaker)), confidence(get(keys.confidence)))


def as_list(document: Json) -> list[Json]:
    return document if isinstance(document, list) else [document]


def by_channel(
    items: Iterable[Json], channel_of: Callable[[Json], Json]
) -> list[tuple[list[Json], str | None]]:
    """Return the items of each audio channel, and its name. If there is only one channel, it has none."""
    channels = defaultdict(list)
    for item in items:
        channels[channel_of(item)].append(item)
    return [(part, label(name) if len(channels) > 1 else None) for name, part in channels.items()]


def text(value: Json) -> str:
    if not isinstance(value, str) and value is not None:
        raise ValueError(f"{reprlib.repr(value)} stands where text should be")
    check_length(len(value or ""), with_markup=True)
    return value or ""


def seconds(value: Json, per_second: int = 1) -> float | None:
    if type(value) is float and 0 <= value < math.inf:  # nearly always
        return value / per_second
    if isinstance(value, (dict, list)):
        raise ValueError(f"{reprlib.repr(value)} stands where a time should be")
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
        return None if value is None or value == "" else parse(value)
    except ValueError as error:
        raise ValueError(f"{reprlib.repr(value)} {error}") from None
