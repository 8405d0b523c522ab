"""Forms sentences: at stops and changes of speaker, and at pauses where punctuation is lacking."""

import bisect
import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from sdsum.ingest.words import CLOSERS, Edge, Word, singly
from sdsum_core.inputs import Sentence
from sdsum_core.text.joining import join_words

# Sizes count 1 for a Han character and 2 for another word.
LONGEST_PUNCTUATED = 200
LONGEST_CLAUSE = 100
LONGEST_UNPUNCTUATED = 60
_USUAL = 30
_SHORTEST_CUT = 14
_FRAGMENT = 6

PAUSE_S = 0.5
LONG_PAUSE_S = 1.0  # ends even a fragment
SILENCE_S = 5.0  # ends even a punctuated sentence
REACH_S = 2.5  # how far a story's boundary may move to meet the end of a sentence

_ENDING = re.compile(rf"(?<![.…])([。．！？!?।؟]|[.…]++)[{CLOSERS} ]*+$")
_MARK = re.compile(rf"[，、；：,;:][{CLOSERS} ]*+$")
_TITLE = re.compile(r"mrs?|ms|dr|prof|sen|rep|gov|gen|lt|col|sgt|capt|rev|hon|mt|vs|e\.g|i\.e", re.I)
_SHORT_FORM = re.compile(
    r"(?:[^\W\d]\.)*[^\W\d]|st|jr|sr|inc|corp|co|ltd|dept|ave|etc|ph\.d|jan|feb|aug|sept?|oct|nov|dec", re.I
)
_OPENS_SENTENCE = re.compile(
    r"\W*(?:The|A|An|It|He|She|They|We|You|I|This|That|These|Those|There|But|And|So|In|On|Now|Then|What|How)\b(?!\.)"
)

_SPAN, _SENTENCE = Edge.SPAN, Edge.SENTENCE  # an enum's members are slow to look up for every word
_Words = Sequence[Word]


def sentences_of(words: _Words) -> list[Sentence]:
    return [_sentence(part) for stretch in _split(words, ends_sentence) for part in _parts(stretch)]


def cut_at(words: _Words, times: Sequence[float]) -> list[_Words]:
    """The words before, between and after these ascending times, each cut made at the best break nearby."""
    starts = list(itertools.accumulate((word.start or 0 for word in words), max))
    cuts = [0]
    for time in times:
        first = max(bisect.bisect_left(starts, time - REACH_S) - 1, cuts[-1])
        nearby = range(first, bisect.bisect_right(starts, time + REACH_S) + 1)
        cuts.append(max((_fit(words, place, time), place) for place in nearby or [first])[1])
    return [words[first:stop] for first, stop in itertools.pairwise([*cuts, len(words)])]


def _fit(words: _Words, place: int, time: float) -> float:
    early = (words[place - 1].end or 0) - time if place else 0
    late = time - (words[place].start or 0) if place < len(words) else 0
    whole = place in (0, len(words)) or ends_sentence(words[place - 1], words[place])
    pull_s = REACH_S if whole else min(2 * _strength(words[place - 1], words[place]), 2)
    return pull_s - max(early, late, 0)


def _split(words: _Words, ends: Callable[[Word, Word], bool]) -> Iterator[_Words]:
    cuts = itertools.compress(itertools.count(1), map(ends, words, words[1:], strict=False))
    return (words[first:stop] for first, stop in itertools.pairwise([0, *cuts, len(words)]) if stop)


def ends_sentence(word: Word, following: Word) -> bool:
    if following.edge is _SENTENCE or word.speaker != following.speaker:
        return True
    # Most words follow at once, and rounding their pauses would be the slowest step.
    if following.start != word.end and _pause(word, following) >= SILENCE_S:
        return True
    if word.text[-1].isalnum() or not (ending := _ENDING.search(word.text)):
        return False
    opening = following.text.lstrip(" \"'“‘([")[:1]
    if ending[1][0] in ".…" and ending[1] != ".":
        return opening.isupper()
    if ending[1] != ".":
        return not (ending[1].isascii() and ending[0] != ending[1] and opening.islower())  # "Why?" she asked.
    stem = word.text[: ending.start()].lstrip(" \"'“‘([")
    if _TITLE.fullmatch(stem) or (stem.lower() == "no" and opening.isdigit()):
        return False
    if stem.isascii() and stem != "I" and _SHORT_FORM.fullmatch(stem):
        return bool(_OPENS_SENTENCE.match(following.text))
    return True


def _parts(stretch: _Words) -> Iterator[_Words]:
    if _is_punctuated(stretch):
        yield stretch
        return
    first = size = 0
    for place, (word, following) in enumerate(itertools.pairwise(stretch), 1):
        size += word.size
        if _pause(word, following) >= (PAUSE_S if size >= _FRAGMENT else LONG_PAUSE_S):
            yield from _shortened(stretch[first:place])
            first, size = place, 0
    yield from _shortened(stretch[first:])


def _is_punctuated(stretch: _Words) -> bool:
    if not _ENDING.search(stretch[-1].text):
        return False
    size = _size(stretch)
    if size <= LONGEST_CLAUSE or size > LONGEST_PUNCTUATED:
        return size <= LONGEST_CLAUSE
    clauses = _split(stretch, lambda word, _: bool(_MARK.search(word.text)))
    return max(map(_size, clauses)) <= LONGEST_CLAUSE


def _shortened(words: _Words) -> Iterator[_Words]:
    """Speech with neither stops nor pauses is cut at the best breaks that it has."""
    if _size(words) > LONGEST_UNPUNCTUATED:
        words = singly(words)
    said = [0, *itertools.accumulate(word.size for word in words)]
    first = 0
    while said[-1] - said[first] > LONGEST_UNPUNCTUATED:
        latest = min(said[first] + LONGEST_UNPUNCTUATED, said[-1] - _FRAGMENT)
        places = range(
            bisect.bisect_left(said, said[first] + _SHORTEST_CUT), bisect.bisect_right(said, latest)
        )
        _, cut = max(
            (_strength(words[place - 1], words[place]) - abs(said[place] - said[first] - _USUAL) / 200, place)
            for place in places
        )
        yield words[first:cut]
        first = cut
    yield words[first:]


def _strength(word: Word, following: Word) -> float:
    """How good a break inside a sentence is: from -1, within a word, to 2.5."""
    if following.edge == Edge.INSIDE:
        return -1
    set_off = following.edge == Edge.SPAN or (following.size == 1 and following.text[0] == " ")
    return min(2 * _pause(word, following), 1) + 0.5 * set_off + bool(_MARK.search(word.text))


def _pause(word: Word, following: Word) -> float:
    if word.end is None or following.start is None:
        return 0
    return max(round(following.start - word.end, 3), 0)


def _size(words: _Words) -> int:
    return sum([word.size for word in words])


def _sentence(words: _Words) -> Sentence:
    spans = _split(words, lambda _, following: following.edge >= _SPAN)
    starts = [word.start for word in words if word.start is not None]
    ends = [word.end for word in words if word.end is not None]
    scores = [word.confidence for word in words if word.confidence is not None]
    return Sentence(
        text=join_words("".join([word.text for word in span]) for span in spans),
        start_s=round(min(starts), 3) if starts else None,
        end_s=round(max(ends), 3) if ends else None,
        speaker=words[0].speaker,
        confidence=sum(scores) / len(scores) if scores else None,
    )
