"""Checks every format's times for their unit, order and origin.

What is certain is converted, with a note. Anything else raises ValueError with the cause.
"""

import itertools
import statistics
from collections.abc import Callable, Sequence

from sdsum.ingest.speech import SYLLABLE_S, Span, Track, syllables

_HOUR_S, _DAY_S = 3600, 86400
_SLACK_S = 1.0  # recognisers' times overlap and stray by this much
_JUMP_S = 5.0
_STRAY_S = 60.0
_PRE_ROLL_S, _LATEST_OPENING_S = 120, 600  # how far from its whole hour a tape's first words may be
_SAMPLE = 500  # spans
# How many of each unit make a second. Speech takes from a quarter to five times `SYLLABLE_S` a syllable.
_UNITS = {
    1000: "milliseconds",
    100: "hundredths of a second",
    10**6: "microseconds",
    10**7: "ticks of 100 ns",
}
_UNITS |= {10**9: "nanoseconds"}
_SLOWEST, _FASTEST = 50, 1 / 50  # times the usual length


def unit_of(tracks: Sequence[Track], bare: bool) -> tuple[float, list[str]]:
    """Return what to divide times by to make seconds, judging by the rate of speech, and a note if not 1.

    Only `bare` numbers can be in another unit; times that are written as a clock's cannot.
    """
    spans = [part for track in tracks for span in track[:_SAMPLE] for part in _timed_parts(span)][:_SAMPLE]
    lengths = [((span.end or 0) - (span.start or 0), syllables(span.text)) for span in spans]
    if bare and not any(length > 0 for length, _ in lengths):
        pairs = itertools.pairwise(spans)
        lengths = [((after.start or 0) - (span.start or 0), syllables(span.text)) for span, after in pairs]
    lengths = [(length, size) for length, size in lengths if length > 0 and size]
    if not lengths:
        return 1, []
    slowness = statistics.median(length / size for length, size in lengths) / SYLLABLE_S
    said = sum(size for _, size in lengths)
    if _FASTEST <= slowness <= _SLOWEST or (slowness < 1 and not bare):
        return 1, []
    if bare and 1 / 4 <= slowness * 1000 <= 5:
        return 1 / 1000, ["its times are seconds, where its format has milliseconds"]
    for per_second, name in _UNITS.items() if bare else ():
        # A recogniser may give a word or two a whole half minute, which looks like hundredths.
        if 1 / 4 <= slowness / per_second <= 5 and (per_second > 100 or said >= 8 * len(lengths)):
            return per_second, [f"its times are {name}, and were read as such"]
    if (len(lengths) < 3 and slowness < 1) or 1 < slowness < 250 or (not bare and len(lengths) < 2):
        return 1, []
    raise ValueError(
        f"its times give a word {2 * slowness * SYLLABLE_S:.3g} seconds, so their unit is not known; "
        "write them in seconds or milliseconds"
    )


def _timed_parts(span: Span) -> Sequence[Span]:
    return (
        [span]
        if span.start is not None
        else [word for word in span.words[:_SAMPLE] if word.start is not None]
    )


def origin_of(tracks: Sequence[Track]) -> tuple[float, list[str]]:
    """Return the whole hour at which a tape's timecode starts, such as 10:00:00, with a note; or 0."""
    first = min((track[0].start or 0 for track in tracks if track), default=0)
    hour = int((first + _PRE_ROLL_S) // _HOUR_S)
    last = max((track[-1].end or 0 for track in tracks if track), default=0)
    if hour and first - hour * _HOUR_S <= _LATEST_OPENING_S and last > hour * _HOUR_S:
        return hour * _HOUR_S, [
            f"its timecode starts at {hour:02}:00:00, which was taken as the recording's start"
        ]
    return 0, []


def retimed(spans: Track, convert: Callable[[float], float]) -> list[Span]:
    return [
        span._replace(
            start=None if span.start is None else convert(span.start),
            end=None if span.end is None else convert(span.end),
            words=retimed(span.words, convert),
        )
        for span in spans
    ]


def in_order(spans: Sequence[Span]) -> tuple[list[Span], list[str]]:
    """Return the spans in order of time, and notes on the times that were changed."""
    spans = [span._replace(words=_sound_words(span)) if span.words else span for span in spans]
    timed = [span for span in spans if span.start is not None]
    if len(timed) > 1 and len({(span.start, span.end) for span in timed}) == 1:
        start, end = timed[0].start or 0, timed[0].end or 0
        if (end <= start or len(timed) > 4) and not any(word.end for span in timed for word in span.words):
            untimed = [span._replace(start=None, end=None, words=()) for span in spans]
            return untimed, ["all its cues have the same time, so it was read without times"]
    if len(timed) < len(spans) or not _steps_back(spans, 0):
        return spans, []
    spans = _past_midnight(spans)
    strays = _strays(spans, _STRAY_S)
    for number in strays:
        before, after = spans[number - 1], spans[number + 1]
        start = min(before.end or before.start or 0, after.start or 0)
        spans[number] = spans[number]._replace(start=start, end=after.start, words=())
    _check_no_restart(spans)
    notes = [
        f"the time of {spans[n].text[:30]!r} is far from its neighbours', so it was put between them"
        for n in strays[:3]
    ]
    if not _steps_back(spans, _SLACK_S):
        return spans, notes
    distinct = {span[:4]: span for span in spans}  # a stream that comes in parts repeats some cues
    return sorted(distinct.values(), key=lambda span: span.start or 0), notes


def with_lengths(spans: Sequence[Span]) -> list[Span]:
    """Return the spans, each with a time if any has one, and lasting about as long as it takes to say."""
    if all(span.start is None for span in spans) and not any(span.words for span in spans):
        return list(spans)
    mended = list(spans)
    starts = [span.start if span.start is not None else _first_start(span.words) for span in spans]
    following = list(
        itertools.accumulate(reversed([*starts[1:], None]), lambda later, own: later if own is None else own)
    )
    if starts[0] is None and following[-1] is None:
        return mended
    reached = 0.0
    for number, (span, start, latest) in enumerate(zip(spans, starts, reversed(following), strict=True)):
        end = span.end
        if span.start is None and start is not None:  # its words time it
            end = max(word.end or word.start or 0 for word in span.words)
        elif start is None or end is None or end <= start:
            start = reached if start is None else start
            needed_s = SYLLABLE_S * syllables(span.text)
            if latest is None or latest - start > 2 * needed_s + _SLACK_S:
                end = start + needed_s
            else:
                end = max(start, latest)
            mended[number] = span._replace(start=start, end=end)
        elif latest is not None and latest > start and end - latest > _STRAY_S:
            mended[number] = span._replace(end=(end := latest))
        reached = end
    return mended


def _first_start(words: Sequence[Span]) -> float | None:
    return next((word.start for word in words if word.start is not None), None)


def _steps_back(spans: Sequence[Span], by_s: float) -> list[int]:
    """Return the numbers of the spans that start earlier than the one before."""
    starts = [span.start or 0 for span in spans]
    return [number for number in range(1, len(starts)) if starts[number] < starts[number - 1] - by_s]


def _past_midnight(spans: list[Span]) -> list[Span]:
    """A clock that shows the time of day, or no hours, runs over to zero."""
    for number in _steps_back(spans, _HOUR_S - 2 * _STRAY_S)[:100]:
        before, after = spans[number - 1].start or 0, spans[number].start or 0
        for period_s, gap_s in ((_DAY_S, _LATEST_OPENING_S), (_HOUR_S, _STRAY_S / 2)):
            if 0 < (after - before) % period_s <= gap_s and after % period_s < before % period_s:
                spans[number:] = retimed(spans[number:], float(period_s).__add__)
                break
    return spans


def _strays(spans: Sequence[Span], far_s: float) -> list[int]:
    """Return the numbers of single spans whose time is far from that of neighbours that agree."""
    starts = [span.start or 0 for span in spans]
    return [
        number
        for number, (before, own, after) in enumerate(zip(starts, starts[1:], starts[2:], strict=False), 1)
        if before <= after and not before - far_s <= own <= after + far_s
        if (spans[number - 1].end or before) < after or far_s < _STRAY_S
    ]


def _check_no_restart(spans: Sequence[Span]) -> None:
    """Refuse two parts whose clocks both start at zero. Cues that are only out of order pass."""
    steps = _steps_back(spans, _SLACK_S)
    for number, stop in itertools.pairwise([*steps, len(spans)]):
        earlier, later = spans[max(number - 2000, 0) : number], spans[number:stop]
        start, reached = later[0].start or 0, earlier[-1].start or 0
        if (later[-1].end or 0) <= (spans[0].start or 0) or _is_second_layer(spans[:number], later):
            continue
        from_zero = len(steps) == 1 and len(later) > 1 and start <= (spans[0].start or 0) + _JUMP_S
        if from_zero or (reached - start > _JUMP_S / 2 and _collide(earlier, later[:5])):
            raise ValueError(
                f"its times go back from {_clock(reached)} to {_clock(start)} at {later[0].text[:30]!r}, "
                "as if two recordings were joined; split it there, or make the times run on"
            )
        if len(steps) > 50:  # in no order at all
            return


def _is_second_layer(earlier: Sequence[Span], later: Sequence[Span]) -> bool:
    """Whether the later spans repeat or translate the earlier ones, or are another speaker's."""
    times = {(span.start, span.end): span.text for span in earlier}
    twins = [(times[span.start, span.end], span.text) for span in later if (span.start, span.end) in times]
    alike = sum(one == other or one.isascii() != other.isascii() for one, other in twins)
    others = later[0].speaker and {span.speaker for span in earlier}.isdisjoint(
        span.speaker for span in later
    )
    return bool(others) or 2 * alike > min(len(later), len(earlier), 4)


def _collide(earlier: Sequence[Span], later: Sequence[Span]) -> bool:
    """Whether most of the later spans are at times that earlier ones fill."""
    filled = sum(
        any((span.start or 0) < ((one.start or 0) + (one.end or 0)) / 2 < (span.end or 0) for span in earlier)
        for one in later
    )
    return 2 * filled > len(later)


def _sound_words(span: Span) -> Sequence[Span]:
    """Return a span's words, without the times that cannot be right."""
    words = list(span.words)
    numbers = [number for number, word in enumerate(words) if word.start is not None]
    timed = [words[number] for number in numbers]
    if not timed:
        return words
    strays = set()
    if span.start is not None and span.end is not None and span.end > span.start:
        low, high = span.start - _SLACK_S, span.end + _SLACK_S
        strays = {number for number in numbers if not low <= (words[number].start or 0) <= high}
        first, last = timed[0].start or 0, timed[-1].end or timed[-1].start or 0
        early = min(span.start - first, span.end - last) > _SLACK_S / 2 and not _steps_back(timed, _SLACK_S)
        if last > first and len(timed) > 1 and (2 * len(strays) > len(timed) or (early and len(strays) != 1)):
            # They are on another clock, such as that of whisper.cpp's --vad, which skips silence.
            start, scale = span.start, (span.end - span.start) / (last - first)
            return retimed(words, lambda time: start + (min(max(time, first), last) - first) * scale)
    if not strays and _steps_back(timed, _SLACK_S):
        strays = {numbers[place] for place in _stray_words(timed)}
        if span.start is None:
            _check_no_restart([words[number] for number in numbers if number not in strays])
    for number in strays:
        words[number] = words[number]._replace(start=None, end=None)
    limits = [*(word.start for word in words[1:]), span.end]
    return [
        word._replace(end=max(limit, word.start or 0))
        if limit and (word.end or 0) > limit + _JUMP_S
        else word
        for word, limit in zip(words, limits, strict=True)
    ]


def _stray_words(words: Sequence[Span]) -> list[int]:
    starts = [word.start or 0 for word in words]
    first = [0] if len(words) > 2 and starts[0] - _JUMP_S > starts[2] >= starts[1] else []
    last = [len(words) - 1] if starts[-1] < starts[-2] - _JUMP_S else []
    return first + _strays(words, _SLACK_S) + last


def _clock(seconds: float) -> str:
    return f"{seconds // _HOUR_S:.0f}:{seconds // 60 % 60:02.0f}:{int(seconds % 60):02}"
