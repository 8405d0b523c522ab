"""A track as one string, in which every offset has a time and a speaker."""

import bisect
import itertools
import re

from sdsum.ingest.sentences.alignment import aligned
from sdsum.ingest.spans import Span, Track
from sdsum.ingest.text import CLAUSE_MARKS, syllables
from sdsum_core.inputs import Sentence
from sdsum_core.text.joining import needs_space
from sdsum_core.text.sentences import CLOSERS, OPENERS, STOPS

_LONGEST_WRAPPED_CLAUSE = 30  # characters
_CLAUSE = re.compile(f"([^{STOPS}{CLAUSE_MARKS}]+)([{STOPS}{CLAUSE_MARKS}]?)")
_LINE_BREAK = re.compile(r" ?\n ?")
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
                places, units = aligned(text, span)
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
        """Return the mean confidence of the units `low` to `high`, by their syllables between two offsets."""
        total = weight = 0.0
        edges = [first, *self.offsets[low + 1 : high], stop]
        for unit, (begin, end) in zip(self.units[low:high], itertools.pairwise(edges), strict=True):
            if unit.confidence is not None:
                count = syllables(self.text[begin:end])
                total, weight = total + count * unit.confidence, weight + count
        return total / weight if weight else None


def _gap(before: str, after: str) -> str:
    """Return what goes between two lines: a space, nothing, or a line break if that is not yet known."""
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
