"""Checks the order and length of every format's spans and words.

What is certain is mended. Anything else raises ValueError with the cause.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Sequence

from sdsum.ingest.spans import HOUR_S, Span, Track
from sdsum.ingest.text import SYLLABLE_S, clock, syllables

_DAY_S = 24 * HOUR_S
_SLACK_S = 1.0  # recognisers' times overlap and stray by this much
_JUMP_S = 5.0
_STRAY_S = 60.0


def retimed(spans: Track, convert: Callable[[float], float]) -> list[Span]:
    """Return the spans with every time converted, those of their words too."""
    return [
        span._replace(
            start=None if span.start is None else convert(span.start),
            end=None if span.end is None else convert(span.end),
            words=retimed(span.words, convert),
        )
        for span in spans
    ]


def in_order(spans: Sequence[Span], far_s: float = _STRAY_S) -> tuple[list[Span], list[str]]:
    """Return the spans in order of time, and notes on the times that were changed.

    One span that is `far_s` from both neighbours has a wrong time, if they leave room for it.
    """
    spans = [_timed_by_words(span) if span.words else span for span in spans]
    timed = [span for span in spans if span.start is not None]
    if len(timed) > 1 and len({(span.start, span.end) for span in timed}) == 1:
        start, end = timed[0].start or 0, timed[0].end or 0
        if (end <= start or len(timed) > 4) and not any(word.end for span in timed for word in span.words):
            untimed = [span._replace(start=None, end=None, words=()) for span in spans]
            return untimed, ["all its cues have the same time, so it was read without times"]
    if len(timed) < len(spans) or not _steps_back(spans, 0):
        return spans, []
    spans = _past_midnight(spans)
    strays = [n for n in _strays(spans, far_s) if _fits_between(*spans[n - 1 : n + 2])]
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
    if all(span.start is span.end is None for span in spans):
        return list(spans)
    following: list[float | None] = [None]  # the next start that is known, from the last span back
    for span in reversed(spans[1:]):
        following.append(following[-1] if span.start is None else span.start)
    mended: list[Span] = []
    for span, latest in zip(spans, reversed(following), strict=True):
        start, end = span.start, span.end
        if start is None:
            start = (mended[-1].end or 0) if mended else 0
        if end is None or end <= start:
            needed_s = SYLLABLE_S * syllables(span.text)
            paused = latest is None or latest - start > 2 * needed_s + _SLACK_S
            end = start + needed_s if latest is None or paused else max(start, latest)
        elif latest is not None and start < latest < end - _STRAY_S:
            end = latest
        mended.append(span if (start, end) == span[1:3] else span._replace(start=start, end=end))
    return mended


def _timed_by_words(span: Span) -> Span:
    """Return the span with its words' times checked, and timed by them if it has no times of its own."""
    words = _checked_words(span)
    timed = [word for word in words if word.start is not None]
    if timed and (span.start is None or (span.end or 0) <= span.start):
        span = span._replace(start=timed[0].start, end=timed[-1].end)
    return span._replace(words=words)


def _steps_back(spans: Sequence[Span], by_s: float) -> list[int]:
    """Return the numbers of the spans that start earlier than the one before."""
    starts = [span.start or 0 for span in spans]
    return [number for number in range(1, len(starts)) if starts[number] < starts[number - 1] - by_s]


def _past_midnight(spans: list[Span]) -> list[Span]:
    """Return the spans running on where a clock passes midnight, or one without hours passes 59:59."""
    for number in _steps_back(spans, HOUR_S - 2 * _STRAY_S)[:100]:
        before, after = spans[number - 1].start or 0, spans[number].start or 0
        for period_s, gap_s in ((_DAY_S, 10 * _STRAY_S), (HOUR_S, _STRAY_S / 2)):
            if 0 < (after - before) % period_s <= gap_s and after % period_s < before % period_s:
                spans[number:] = retimed(spans[number:], functools.partial(operator.add, period_s))
                break
    return spans


def _strays(spans: Sequence[Span], far_s: float) -> list[int]:
    """Return the numbers of single spans whose time is far from that of neighbours that agree."""
    starts = [span.start or 0 for span in spans]
    return [
        number
        for number, (before, own, after) in enumerate(zip(starts, starts[1:], starts[2:], strict=False), 1)
        if before <= after and not before - far_s <= own <= after + far_s
    ]


def _fits_between(before: Span, span: Span, after: Span) -> bool:
    needed_s = min(SYLLABLE_S * syllables(span.text), abs((span.end or 0) - (span.start or 0)))
    return (after.start or 0) - (before.end or before.start or 0) > needed_s / 2


def _check_no_restart(spans: Sequence[Span]) -> None:
    """Refuse two parts whose clocks both start at zero. Cues that are only out of order pass."""
    if not (steps := _steps_back(spans, _SLACK_S)):
        return
    spans = with_lengths(spans)
    for number, stop in itertools.pairwise([*steps, len(spans)]):
        earlier, later = spans[:number], spans[number:stop]
        start, reached = later[0].start or 0, earlier[-1].start or 0
        if (later[-1].end or 0) <= (spans[0].start or 0) or _is_second_track(earlier, later):
            continue
        from_zero = len(steps) == 1 and len(later) > 1 and start < (spans[0].end or 0)
        if from_zero or (reached - start > _JUMP_S / 2 and _overlap(earlier, later[:5])):
            raise ValueError(
                f"its times go back from {clock(reached)} to {clock(start)} at {later[0].text[:30]!r}, "
                "as if two recordings were joined; split it there, or make the times run on"
            )
        if len(steps) > 50:  # in no order at all
            return


def _is_second_track(earlier: Sequence[Span], later: Sequence[Span]) -> bool:
    """Return whether the later spans repeat or translate the earlier ones, or are another speaker's."""
    times = {(span.start, span.end): span.text for span in earlier}
    twins = [(times[span.start, span.end], span.text) for span in later if (span.start, span.end) in times]
    alike = sum(one == other or one.isascii() != other.isascii() for one, other in twins)
    others = later[0].speaker and {span.speaker for span in earlier}.isdisjoint(
        span.speaker for span in later
    )
    return bool(others) or 2 * alike > min(len(later), len(earlier), 4)


def _overlap(earlier: Sequence[Span], later: Sequence[Span]) -> bool:
    """Return whether most of the later spans are at times that earlier ones fill."""
    filled = sum(
        any((span.start or 0) < ((one.start or 0) + (one.end or 0)) / 2 < (span.end or 0) for span in earlier)
        for one in later
    )
    return 2 * filled > len(later)


def _checked_words(span: Span) -> Sequence[Span]:
    """Return a span's words, without the times that cannot be right."""
    words = list(span.words)
    numbers = [number for number, word in enumerate(words) if word.start is not None]
    timed = [words[number] for number in numbers]
    if not timed:
        return words
    strays: set[int] = set()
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
    """Return the numbers of single words whose time is out of line, the first and the last among them."""
    starts = [word.start or 0 for word in words]
    first = [0] if len(words) > 2 and starts[0] - _JUMP_S > starts[2] >= starts[1] else []
    last = [len(words) - 1] if starts[-1] < starts[-2] - _JUMP_S else []
    return first + _strays(words, _SLACK_S) + last
