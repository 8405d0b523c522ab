"""A track as one string, in which every offset has a time and a speaker."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from sdsum.ingest.speech import CLAUSE_MARKS, Span, Track, letters, syllables
from sdsum_core.inputs import Sentence
from sdsum_core.text.joining import needs_space
from sdsum_core.text.script import UNSPACED
from sdsum_core.text.sentences import CLOSERS, OPENERS, STOPS

_LONGEST_WRAPPED_CLAUSE = 30  # characters
_CLAUSE = re.compile(f"([^{STOPS}{CLAUSE_MARKS}]+)([{STOPS}{CLAUSE_MARKS}]?)")
_LINE_BREAK = re.compile(r" ?\n ?")
_LETTER = rf"[^\W{UNSPACED}]"
_IN_WORD = re.compile(rf"(?:(?<={_LETTER})|(?<={_LETTER}['’.,-])){_LETTER}")
_ENDS_CLAUSE = frozenset(STOPS + CLAUSE_MARKS + OPENERS)


class Timeline:
    """The text is made of units: timed words, or whole spans where there are none.

    A unit includes the space before it, and its time is spread evenly over its characters. A line break
    stands between two lines of Chinese with no mark, until `sentence` knows whether they are one clause.
    """

    def __init__(self, track: Track) -> None:
        self.spans = [span for span in track if span.text.strip()]
        self.span_offsets: list[int] = []
        self.units: list[Span] = []
        self.offsets: list[int] = []  # of the units, and then of the text's end
        parts: list[str] = []
        offset = 0
        for span in self.spans:
            text = _joined_lines(span.text.strip())
            if parts:
                text = _gap(parts[-1], text) + text
            self.span_offsets.append(offset)
            if span.words:
                places, units = _aligned(text, span)
                self.offsets += [offset + place for place in places]
                self.units += units
            else:
                self.offsets.append(offset)
                self.units.append(span)
            parts.append(text)
            offset += len(text)
        self.offsets.append(offset)
        self.text = "".join(parts)
        self._scored = any(unit.confidence is not None for unit in self.units)
        # The seconds of silence before each unit that follows one.
        self.pauses = {
            offset: round(unit.start - before.end, 3)
            for offset, before, unit in zip(self.offsets[1:], self.units, self.units[1:], strict=False)
            if unit.start is not None and before.end is not None and unit.start > before.end
        }

    def start_at(self, offset: int) -> float | None:
        """Return when the speech after an offset starts."""
        return self._time(bisect.bisect_right(self.offsets, offset) - 1, offset)

    def end_at(self, offset: int) -> float | None:
        """Return when the speech before an offset ends."""
        return self._time(bisect.bisect_left(self.offsets, offset) - 1, offset)

    def sentence(self, first: int, stop: int, features: dict[str, float] | None = None) -> Sentence:
        low, high = bisect.bisect_right(self.offsets, first) - 1, bisect.bisect_left(self.offsets, stop)
        start, end = self._time(low, first), self._time(high - 1, stop)
        text = self.text[first:stop].strip()
        return Sentence(
            _CLAUSE.sub(_spaced_clause, text) if "\n" in text else text,
            start,
            None if start is None else max(start, end or 0),
            self.units[low].speaker,
            self._confidence(low, high, first, stop) if self._scored else None,
            features,
        )

    def _time(self, number: int, offset: int) -> float | None:
        unit, first = self.units[number], self.offsets[number]
        if unit.start is None:
            return None
        length_s = max((unit.end or 0) - unit.start, 0)
        return round(unit.start + length_s * (offset - first) / (self.offsets[number + 1] - first), 3)

    def _confidence(self, low: int, high: int, first: int, stop: int) -> float | None:
        total = weight = 0.0
        edges = [first, *self.offsets[low + 1 : high], stop]
        for unit, (begin, end) in zip(self.units[low:high], itertools.pairwise(edges), strict=True):
            if unit.confidence is not None:
                count = syllables(self.text[begin:end])
                total, weight = total + count * unit.confidence, weight + count
        return total / weight if weight else None


def _gap(before: str, after: str) -> str:
    if needs_space(before, after) or before[-1] == ".":
        return " "
    marked = before[-1] in _ENDS_CLAUSE or after[0] in STOPS + CLAUSE_MARKS + CLOSERS
    return "" if marked or before.rstrip(CLOSERS + '"')[-1:] in _ENDS_CLAUSE else "\n"


def _joined_lines(text: str) -> str:
    if "\n" not in text:
        return text
    lines = list(filter(None, _LINE_BREAK.split(text)))
    return lines[0] + "".join(_gap(before, line) + line for before, line in itertools.pairwise(lines))


def _spaced_clause(clause: re.Match[str]) -> str:
    """Return lines that soon reach a mark as one wrapped clause, and others as clauses with spaces."""
    wrapped = clause[2] and len(clause[1]) <= _LONGEST_WRAPPED_CLAUSE
    return clause[0].replace("\n", "" if wrapped else " ")


def _aligned(text: str, span: Span) -> tuple[list[int], list[Span]]:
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
    """Yield the first letter of each word, or of a run of letters that is in no word, with an empty span.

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
