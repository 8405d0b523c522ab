"""Finds where a timeline's sentences end: at stops and turns, and at pauses where punctuation is lacking."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence

from sdsum.ingest.sentences.timeline import Timeline
from sdsum.ingest.sentences.unmarked_ends import after_sign_offs, around_unspoken
from sdsum.ingest.text import CLAUSE_MARKS, LINKING_WORDS, WORD, ends_with_stop, syllables
from sdsum_core.text.abbreviations import FIRST_WORDS
from sdsum_core.text.sentences import CLOSERS, OPENERS, STOPS, sentence_ends

# In syllables.
LONGEST_PUNCTUATED = 200
LONGEST_CLAUSE = 100
LONGEST_UNPUNCTUATED = 60
_USUAL = 30
_SHORTEST_CUT = 14
_FRAGMENT = 6

_BREATH_S = 0.2
PAUSE_S = 0.5
LONG_PAUSE_S = 1.0  # ends even a fragment
_ITEM_PAUSE_S = 2.0
SILENCE_S = 5.0  # ends even a punctuated sentence

_CLAUSE_END = re.compile(rf"[{CLAUSE_MARKS}](?!\d)[{re.escape(CLOSERS)}]*")
_GAP = re.compile(rf"{_CLAUSE_END.pattern}|(?<=\S)(?=\s)")
_MARKS = tuple(CLAUSE_MARKS + STOPS + "…—")
_NEXT_WORD = re.compile(r"\W*(\w*)")
# Where speech has no stops, these tell the end of a sentence from the end of a clause.
_OPENING_WORD = re.compile(
    r"\s?(?:那[麼么我你這这]?|所以|但是|可是|不[過过]|另外|此外|而且"
    r"|[當当]然|其[實实]|首先|接下[來来]|最[後后]|第[一二三]|好[,， \n]"
    r"|(?i:but|so|now|meanwhile|however|he|she|they|we|it's|there)\b)"
)
_CLOSING_WORDS = tuple("了嗎吗呢吧啊啦喔哦嘛")
_UNFINISHED = (
    *"的在是和與与跟把被從从對对",
    *"之後 之后 的話 的话 時候 时候 當中 当中 來看 来看 而言".split(),
)
# Up to six words and a comma. The group is set if they start with a name.
_FIRST_CLAUSE = re.compile(r" ?(?:(?=([A-Z][a-z]\S* [A-Z][a-z])))?(?:[^\s,]+ ){0,5}[^\s,]+,(?= \S)")


class Breaks:
    """The places where a timeline can be cut. Each is an offset in its text, just after what it ends."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.text, self.pauses = timeline, timeline.text, timeline.pauses
        self._span_offsets = set(timeline.span_offsets)
        self._paused = [offset for offset, pause in self.pauses.items() if pause >= PAUSE_S]
        units = zip(timeline.offsets[1:], timeline.units, timeline.units[1:], strict=False)
        spans = zip(timeline.span_offsets, timeline.spans, strict=True)
        certain = {
            *sentence_ends(self.text),
            *(offset for offset, before, unit in units if before.speaker != unit.speaker),
            *(offset for offset, span in spans if span.opens_sentence),
            *(offset for offset in self._paused if self.pauses[offset] >= SILENCE_S),
        }
        self._certain = sorted(certain | around_unspoken(timeline, certain) | after_sign_offs(self.text))
        long = [offset for offset in self._paused if self.pauses[offset] >= LONG_PAUSE_S]
        self._pauses_are_marked = 2 * sum(map(self._is_marked, long)) >= len(long)

    def sentence_edges(self) -> list[int]:
        """Return zero, and the end of each sentence."""
        edges, size = [0], len(self.text)
        for first, stop in itertools.pairwise([0, *within(self._certain, 0, size), size]):
            edges += self._inner(first, stop)
            edges.append(stop)
        return edges

    def story_starts(self, first: int, stop: int) -> list[int]:
        """Return the offsets inside a sentence at which a new story could start."""
        inner = within(self._paused, first, stop)
        cues = within(self.timeline.span_offsets, first, stop)
        # A short first clause may be the last words of the story before, such as a reporter's name.
        if (clause := _FIRST_CLAUSE.match(self.text, first, stop)) and (clause[1] or clause.end() in cues):
            inner.append(clause.end())
        if cues:
            if not ends_with_stop(self.text[first:stop]):
                inner += cues
            elif syllables(self.text[first:stop]) > LONGEST_UNPUNCTUATED:
                inner += [cue for cue in cues if self._is_marked(cue) or self.pauses.get(cue, 0) >= _BREATH_S]
        return sorted(set(inner))

    def gaps(self, first: int, stop: int) -> list[int]:
        """Return the offsets between two others at which no word is cut."""
        text = self.text
        found = {gap.end() for gap in _GAP.finditer(text, first, stop)}
        found.update(within(self.timeline.span_offsets, first, stop), within(self._paused, first, stop))
        if not any(first < offset < stop and self.strength(offset) >= 0.5 for offset in found):
            found.update(self._chinese_word_starts(first, stop))
        return sorted(offset for offset in found if first < offset < stop and not text[offset - 1].isspace())

    def strength(self, offset: int) -> float:
        """Return how good a break inside a sentence is, from about 0 to 3."""
        text = self.text
        set_off = offset in self._span_offsets or (text[offset].isspace() and not text[offset - 1].isascii())
        wording = (
            bool(_OPENING_WORD.match(text, offset))
            + text.endswith(_CLOSING_WORDS, 0, offset)
            - 3 * self._is_unfinished(offset)
        )
        return (
            min(2 * self.pauses.get(offset, 0), 1) + 0.5 * set_off + self._is_marked(offset) + 0.2 * wording
        )

    def _inner(self, first: int, stop: int) -> Iterator[int]:
        """Yield the ends of sentences in a stretch that has no stop inside it."""
        paused = within(self._paused, first, stop)
        if self._is_punctuated(self.text[first:stop]):
            yield from self._missing_stops(paused, first, stop) if paused else ()
            return
        for offset in paused:
            if self.pauses[offset] >= LONG_PAUSE_S or syllables(self.text[first:offset]) >= _FRAGMENT:
                yield from self._shortened(first, offset)
                yield (first := offset)
        yield from self._shortened(first, stop)

    @staticmethod
    def _is_punctuated(text: str) -> bool:
        if not ends_with_stop(text):
            return False
        if len(text) < LONGEST_CLAUSE or (size := syllables(text)) <= LONGEST_CLAUSE:
            return True
        return size <= LONGEST_PUNCTUATED and max(map(syllables, _CLAUSE_END.split(text))) <= LONGEST_CLAUSE

    def _missing_stops(self, paused: list[int], first: int, stop: int) -> Iterator[int]:
        """Yield the long pauses that end a sentence although the next stop comes later."""
        bare = [
            offset
            for offset in paused
            if self.pauses[offset] >= LONG_PAUSE_S
            and not (self._is_marked(offset) or self._is_unfinished(offset))
        ]
        is_list = sum(self.pauses[offset] >= _ITEM_PAUSE_S for offset in bare) >= 2
        for offset in bare:
            following = _NEXT_WORD.match(self.text, offset)
            word = following[1] if following else ""
            long = self.pauses[offset] >= _ITEM_PAUSE_S
            ends = (
                (word.istitle() and word.lower() in FIRST_WORDS and len(word) > 1)
                or (not self._pauses_are_marked and len(bare) > 1)
                or ((is_list or not self._pauses_are_marked) and long and not word.islower())
            )
            parts = self.text[first:offset], self.text[offset:stop]
            if ends and min(map(syllables, parts)) >= _FRAGMENT:
                yield (first := offset)

    def _shortened(self, first: int, stop: int) -> Iterator[int]:
        """Yield the best breaks in speech that has neither stops nor pauses."""
        if (
            stop - first <= LONGEST_UNPUNCTUATED // 2
            or syllables(self.text[first:stop]) <= LONGEST_UNPUNCTUATED
        ):
            return
        words = list(WORD.finditer(self.text, first, stop))
        starts = [*map(re.Match.start, words), stop]
        said = [0, *itertools.accumulate([1 if word[1] else 2 for word in words])]  # before each start
        done = 0
        while said[-1] - done > LONGEST_UNPUNCTUATED:
            latest = min(done + LONGEST_UNPUNCTUATED, said[-1] - _FRAGMENT)
            low = starts[bisect.bisect_left(said, done + _SHORTEST_CUT) - 1]
            high = starts[bisect.bisect_right(said, latest) - 1]
            sizes = {gap: said[bisect.bisect_left(starts, gap)] for gap in self.gaps(low, high + 1) or [high]}
            _, cut = max(
                (self.strength(gap) - abs(size - done - _USUAL) / 200, gap) for gap, size in sizes.items()
            )
            done = sizes[cut]
            yield cut

    def _chinese_word_starts(self, first: int, stop: int) -> Iterator[int]:
        begin = max(first - 8, 0)  # words at the edges are cut rightly only with their neighbours
        text = self.text[begin : stop + 8]
        if not text.isascii():
            import rjieba  # slow to load

            for place in itertools.accumulate(map(len, rjieba.cut(text))):
                if (word := WORD.match(text, place)) and word[1] and text[place - 1] not in OPENERS:
                    yield begin + place

    def _is_marked(self, offset: int) -> bool:
        """Return whether punctuation comes just before an offset."""
        return self.text[max(offset - 4, 0) : offset].rstrip(CLOSERS + "\"'").endswith(_MARKS)

    def _is_unfinished(self, offset: int) -> bool:
        """Return whether the word before an offset is one that ends no sentence, such as `of`."""
        before = self.text[max(offset - 6, 0) : offset]
        return before.endswith(_UNFINISHED) or before.rpartition(" ")[2].lower() in LINKING_WORDS


def within(offsets: Sequence[int], first: int, stop: int) -> list[int]:
    """Return those of the ascending offsets that lie strictly between two others."""
    return list(offsets[bisect.bisect_right(offsets, first) : bisect.bisect_left(offsets, stop)])
