"""Finds a span's timed words in its text."""

import itertools
import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from sdsum.ingest.spans import Span
from sdsum.ingest.text import letters
from sdsum_core.text.script import UNSPACED
from sdsum_core.text.sentences import OPENERS

_LETTER = rf"[^\W{UNSPACED}]"
_IN_WORD = re.compile(rf"(?:(?<={_LETTER})|(?<={_LETTER}['’.,-])){_LETTER}")


def aligned(text: str, span: Span) -> tuple[list[int], list[Span]]:
    """Return where the span's words start in its text, and those words, each with times if any has them."""
    spots = [place for place, character in enumerate(text) if character.isalnum()]
    places: list[int] = []
    units: list[Span] = []
    tokens = 1
    for letter, word in _matched("".join([text[spot] for spot in spots]), span.words):
        place = spots[letter]
        if units and _IN_WORD.match(text, place):
            tokens += 1
            units[-1] = _extended(units[-1], word, tokens)
            continue
        tokens = 1
        places.append(_word_start(text, place) if units else 0)
        speaker = word.speaker or span.speaker or (units[-1].speaker if units and not word.text else None)
        confidence = span.confidence if word.confidence is None else word.confidence
        if speaker != word.speaker or confidence != word.confidence:
            word = Span(word.text, word.start, word.end, speaker, confidence)
        units.append(word)
    if not units:
        return [0], [span]
    if not units[0].text and len(units) > 1:
        units[0] = units[0]._replace(speaker=units[1].speaker)
    return places, _all_timed(units, [*places, len(text)], span)


def _matched(ours: str, words: Sequence[Span]) -> Iterator[tuple[int, Span]]:
    """Yield each word with the place of its first letter in `ours`. Letters of no word get an empty span.

    Letters are matched one by one, since recognisers cut words differently and editors change only the text.
    """
    spelled = [letters(word.text) for word in words]
    ours, theirs = ours.replace("İ", "I").lower(), "".join(spelled)
    if ours == theirs:
        firsts = itertools.accumulate(map(len, spelled), initial=0)
        yield from itertools.compress(zip(firsts, words, strict=False), spelled)
        return
    owners = [number for number, word in enumerate(spelled) for _ in word]
    sources = [-1] * len(ours)
    for step in Levenshtein.opcodes(ours, theirs, score_hint=64):
        if step.tag in ("equal", "replace"):
            sources[step.src_start : step.src_end] = owners[step.dest_start : step.dest_end]
    for letter, (before, number) in enumerate(itertools.pairwise([-2, *sources])):
        if number != before:
            yield letter, words[number] if number >= 0 else Span("")


def _extended(word: Span, token: Span, tokens: int) -> Span:
    """Return a word with one more of its tokens. Its confidence is their mean."""
    confidence = word.confidence
    if confidence is not None and token.confidence is not None:
        confidence += (token.confidence - confidence) / tokens
    start = token.start if word.start is None else word.start
    return Span(
        word.text or token.text, start, token.end or word.end, word.speaker or token.speaker, confidence
    )


def _word_start(text: str, place: int) -> int:
    """Return the offset before a letter's opening punctuation and space."""
    if text[place - 1] in " \n":
        return place - 1
    first = place
    while not text[first - 1].isalnum() and text[first - 1] not in " \n":
        first -= 1
    if text[first - 1] in " \n":
        return first - 1
    while text[place - 1] in OPENERS:
        place -= 1
    return place


def _all_timed(units: list[Span], places: list[int], span: Span) -> list[Span]:
    """Return the words, those without times sharing the time between their neighbours by length."""
    untimed = [number for number, unit in enumerate(units) if unit.start is None]
    for _, group in itertools.groupby(enumerate(untimed), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        first, stop = run[0], run[-1] + 1
        start = (units[first - 1].end or units[first - 1].start) if first else span.start
        end = units[stop].start if stop < len(units) else span.end
        start = end if start is None else start
        if start is not None:
            rate = max((end or 0) - start, 0) / (places[stop] - places[first])
            for number in run:
                begin, finish = (start + rate * (places[n] - places[first]) for n in (number, number + 1))
                units[number] = units[number]._replace(start=begin, end=finish)
    return units
