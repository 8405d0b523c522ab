"""Reads once what captions show more than once: cues that roll up, grow, slide or are sent again."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from sdsum.ingest.spans import Span, divided
from sdsum.ingest.text import LINKING_WORDS, SYLLABLE_S, ends_with_stop, syllables
from sdsum_core.text.script import UNSPACED

_TOUCHING_S = 0.1
_BLANK_S = 1.0  # the screen may be empty for this long between two states of one caption
_SCREEN_CHARS = 400
_USUAL_SHARE = 0.3  # of cues, in a file that rolls throughout
_RUN = 3  # cues in a row that carry text over, in a file that rolls in parts
_UNSPACED = re.compile(f"[{UNSPACED}]")


class _Overlap(NamedTuple):
    length: int = 0  # characters at the start of a cue that ended the one before
    rolls: bool = False  # it is of a kind that captions make, and speakers who repeat themselves seldom do


def without_repeats(spans: Sequence[Span]) -> list[Span]:
    """Return the spans, each with only the text that the one before did not show."""
    overlaps = [_Overlap(), *itertools.starmap(_overlap, itertools.pairwise(spans))]
    if not any(overlap.length for overlap in overlaps):
        return list(spans)
    fresh: list[Span] = []
    rolling = _rolling(overlaps)
    for number, (span, overlap) in enumerate(zip(spans, overlaps, strict=True)):
        rest = span.text[overlap.length :]
        if not overlap.length or not (rolling[number] or (not rest and _is_sent_again(spans, number))):
            fresh.append(span)
        elif not rest.strip():
            if not rolling[number]:
                fresh[-1] = fresh[-1]._replace(end=span.end)
        elif rest[0] in " \n" or span.words or fresh[-1].words:
            _, new = divided(span, [span.text[: overlap.length], rest.lstrip()])
            fresh.append(new._replace(start=span.start))
        else:  # it grew within a word, or within a line of Chinese
            fresh[-1] = fresh[-1]._replace(text=fresh[-1].text + rest, end=span.end)
    return fresh


def _overlap(before: Span, span: Span) -> _Overlap:
    """Return the longest ending of one cue that opens the next."""
    shown, text = before.text[-_SCREEN_CHARS:], span.text
    flat, opening = shown.replace("\n", " "), text.replace("\n", " ")  # lines may be wrapped anew
    place = flat.find(opening[0])
    if place < 0 or span.start is None or before.end is None or span.speaker != before.speaker:
        return _Overlap()
    gap_s = span.start - before.end
    while place >= 0:
        carried = flat[place:]
        if opening.startswith(carried) and _starts_word(shown, place):
            length, whole_lines = len(carried), place == 0 or shown[place - 1] == "\n"
            if whole_lines and text[length : length + 1] == "\n":
                return _Overlap(length, True)
            if gap_s <= _BLANK_S and (
                whole_lines or (syllables(carried) >= 4 and _starts_word(text, length))
            ):
                grows = length < len(text) and not ends_with_stop(carried)
                return _Overlap(length, grows or (place > 0 and syllables(carried) >= 6))
        place = flat.find(opening[0], place + 1)
    return _Overlap()


def _starts_word(text: str, place: int) -> bool:
    pair = text[max(place - 1, 0) : place + 1]
    return len(pair) < 2 or not pair.isalnum() or bool(_UNSPACED.search(pair))


def _rolling(overlaps: Sequence[_Overlap]) -> list[bool]:
    """Return for each cue whether it is in a part of the file where cues carry text over."""
    if sum(overlap.rolls for overlap in overlaps) >= max(2, _USUAL_SHARE * (len(overlaps) - 1)):
        return [True] * len(overlaps)
    rolling = []
    for _, group in itertools.groupby(overlaps, lambda overlap: overlap.length > 0):
        run = list(group)
        long = len(overlaps) <= 4 and run[-1].length >= 12  # in a tiny file, one long overlap is enough
        rolling += [sum(overlap.rolls for overlap in run) >= (1 if long else _RUN)] * len(run)
    return rolling


def _is_sent_again(spans: Sequence[Span], number: int) -> bool:
    """Return whether a cue that equals the one before was only shown again, and not said again."""
    before, span = spans[number - 1], spans[number]
    gap_s = (span.start or 0) - (before.end or 0)
    if span.text != before.text or gap_s > _TOUCHING_S:
        return False
    shortest_s = min((one.end or 0) - (one.start or 0) for one in (before, span))
    size = syllables(span.text)
    if (
        gap_s < -_TOUCHING_S
        or span.start == before.start
        or (size >= 4 and shortest_s < size * SYLLABLE_S / 3)
    ):
        return True
    # Half a sentence is not said twice over. More often than that is a loop, which `summarize` flags.
    around = [one.text for one in spans[max(number - 2, 0) : number + 3]]
    goes_on = number + 1 < len(spans) and spans[number + 1].text[0].islower() and not span.text.islower()
    unfinished = span.text[-1].isalnum() and (goes_on or span.text.split()[-1].lower() in LINKING_WORDS)
    return size >= 6 and unfinished and around.count(span.text) == 2
