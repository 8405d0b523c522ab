"""Finds the unit and the origin of a recording's times, in any format."""

import itertools
import math
import statistics
from collections.abc import Sequence

from sdsum.ingest.spans import HOUR_S, Span, Track
from sdsum.ingest.text import SYLLABLE_S, syllables

_SAMPLE = 500  # spans
_UNITS = {10**3: "milliseconds", 10**6: "microseconds", 10**7: "ticks of 100 ns", 10**9: "nanoseconds"}
# Slowness is the time that a syllable takes, over the usual time.
_FASTEST, _SLOWEST = 1 / 4, 5  # of real speech
_LEAST_ACCEPTED, _MOST_ACCEPTED = 1 / 50, 150  # a recogniser may give one word half a minute
_HUNDREDTHS = 50  # from here, whole numbers that are not round are hundredths of a second
_WINDOW_S = 30  # Whisper may give a lone word all of this
_PRE_ROLL_S, _LATEST_OPENING_S = 120, 600  # how far from its whole hour a tape's first words may be


def unit_of(tracks: Sequence[Track], bare: bool) -> tuple[float, list[str]]:
    """Return what to divide times by to make seconds, judging by the rate of speech, and a note if not 1.

    Only `bare` numbers can be in another unit. Raise ValueError for times that fit no unit.
    """
    spans = [part for track in tracks for span in track[:_SAMPLE] for part in _timed_parts(span)][:_SAMPLE]
    lengths = [((span.end or 0) - (span.start or 0), syllables(span.text)) for span in spans]
    if bare and not any(length > 0 for length, _ in lengths):
        pairs = itertools.pairwise(spans)
        lengths = [((after.start or 0) - (span.start or 0), syllables(span.text)) for span, after in pairs]
    if not (lengths := [(length, size) for length, size in lengths if length > 0 and size]):
        return 1, []
    slowness = statistics.median(length / size for length, size in lengths) / SYLLABLE_S
    if bare:
        for per_second, name in _UNITS.items():
            if _FASTEST <= slowness / per_second <= _SLOWEST:
                return per_second, [f"its times are {name}, and were read as such"]
        if _FASTEST <= slowness * 1000 <= _SLOWEST:
            return 1 / 1000, ["its times are seconds, where its format has milliseconds"]
        if _HUNDREDTHS < slowness <= 100 * _SLOWEST and _are_hundredths(lengths):
            return 100, ["its times are hundredths of a second, and were read as such"]
    too_fast = bare and slowness < _LEAST_ACCEPTED and len(lengths) > 2  # rolling captions flash by
    if too_fast or (slowness > _MOST_ACCEPTED and (bare or len(lengths) > 1)):
        raise ValueError(
            f"its times give a word {2 * slowness * SYLLABLE_S:.3g} seconds, so their unit is not known; "
            "write them in seconds or milliseconds"
        )
    return 1, []


def origin_of(tracks: Sequence[Track], hour_s: float) -> int:
    """Return the whole hour, in seconds, at which a tape's timecode starts, such as 10:00:00; or 0."""
    starts = sorted(span.start for track in tracks for span in track if span.start is not None)
    if len(starts) > 2 and starts[0] < 1 and starts[1] > HOUR_S - _PRE_ROLL_S:
        del starts[0]  # a label for the file, at zero
    if not starts or not hour_s:
        return 0
    hour = int((starts[0] + _PRE_ROLL_S) // hour_s)
    return hour * HOUR_S if starts[0] - _LATEST_OPENING_S <= hour * hour_s <= starts[-1] else 0


def _timed_parts(span: Span) -> list[Span]:
    parts = span.words[:_SAMPLE] if span.start is None else [span]
    return [part for part in parts if part.start is not None]


def _are_hundredths(lengths: Sequence[tuple[float, int]]) -> bool:
    whole = all(length == int(length) for length, _ in lengths)
    return whole and len(lengths) > 1 and math.gcd(*(int(length) for length, _ in lengths)) % _WINDOW_S != 0
