"""What recognisers write that nobody said: loops, subtitle credits, and marks for music and silence."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Ints, offsets, owners
from sdsum_core.compiled import compiled
from sdsum_core.text import unspoken
from sdsum_core.text.folding import Folded, is_one_of
from sdsum_core.text.joining import join_words
from sdsum_core.text.phrases import Phrases
from sdsum_core.text.terms import Terms
from sdsum_core.text.tokens import Tokens, sequence_keys


class Verdict(IntEnum):
    SPEECH = 0
    SAID_BEFORE = 1  # really said again: it counts towards the story's length, but is chosen only once
    LOOP = 2
    CREDITS = 3
    NO_SPEECH = 4


FLAGS = {Verdict.LOOP: "repetition", Verdict.CREDITS: "credits", Verdict.NO_SPEECH: "no-speech"}

_LONGEST_CYCLE = 8  # sentences
_LONGEST_PHRASE = 100  # units, of a loop within a sentence
_REAL_SENTENCE = 5  # units; people do say "yes" three times over
_CREDIT_HINTS = Phrases(unspoken.HINTS)


class Cut(NamedTuple):
    """An invention inside a sentence that is otherwise speech: `begin:end` of the folded string."""

    row: int
    begin: int
    end: int
    verdict: Verdict


class Faults(NamedTuple):
    verdicts: Ints  # one for each sentence
    cuts: list[Cut]


def judge(folded: Folded, units: Tokens, story_starts: Ints) -> Ints:
    """Return a verdict on each sentence."""
    return find_faults(folded, units, story_starts).verdicts


def find_faults(folded: Folded, units: Tokens, story_starts: Ints) -> Faults:
    faults = Faults(np.zeros(len(units.starts) - 1, np.int8), [])
    phrases = _mark_stutters(faults, folded, units)
    _mark_unspoken(faults, folded, units)
    phrases |= _mark_repeats(faults, folded, units, story_starts)
    _mark_neighbours(faults, folded, units, story_starts, phrases)
    return Faults(faults.verdicts, sorted(cut for cut in faults.cuts if faults.verdicts[cut.row] == 0))


def without_cuts(texts: Sequence[str], folded: Folded, cuts: list[Cut]) -> list[str]:
    """Return the texts, as they were written, less these inventions and the punctuation that was theirs."""
    rows, begins, ends, _ = np.array(cuts).T
    lines = offsets([len(text) + 1 for text in texts])[rows]
    begins, ends = (places - lines for places in folded.source_spans(begins, ends))
    texts = list(texts)
    for row, begin, end in reversed(list(zip(rows.tolist(), begins.tolist(), ends.tolist(), strict=True))):
        before, after = texts[row][:begin].rstrip(" ,，、-—(（"), texts[row][end:].lstrip(" ,，、.。!！-—)）")
        texts[row] = join_words([before, after])
    return texts


def _mark_stutters(faults: Faults, folded: Folded, units: Tokens) -> dict[int, str]:
    """Mark the loops within sentences. Return the phrase that each such sentence repeats."""
    runs = np.empty((len(units.keys) // 10 + 1, 4), np.int64)
    found = _stutters(units.keys, units.starts, np.full(1 << 12, -1), runs)
    phrases = {}
    for row, first, end, period in runs[:found].tolist():
        phrase = folded.span(units.begins[first], units.ends[first + period - 1])
        if 2 * (end - first) > units.starts[row + 1] - units.starts[row]:
            faults.verdicts[row], phrases[row] = Verdict.LOOP, phrase
        elif any(map(str.isalpha, phrase)):  # scores and telephone numbers do repeat
            faults.cuts.append(Cut(row, units.begins[first], units.ends[end - 1], Verdict.LOOP))
    return phrases


@compiled
def _stutters(keys: Ints, starts: Ints, last_seen: Ints, runs: Ints) -> int:
    """Fill `runs` with the sentence, first unit, end and period of each phrase said over and over."""
    found = 0
    for row in range(len(starts) - 1):
        free, end = starts[row], starts[row + 1]
        for at in range(free + 1, end):
            # The distance to the last time that this pair of units came is a guess at the period.
            slot = (keys[at] + keys[at] + keys[at - 1]) >> np.uint64(52)
            before, last_seen[slot] = last_seen[slot], at
            period = at - before
            if before < free or period > _LONGEST_PHRASE or keys[before] != keys[at]:
                continue
            low, high = before, at
            while low > free and keys[low - 1] == keys[low - 1 + period]:
                low -= 1
            while high < end and keys[high] == keys[high - period]:
                high += 1
            if high - low >= 10 and high - low >= (4 if period < 8 else 3) * period:
                runs[found, 0], runs[found, 1], runs[found, 2], runs[found, 3] = row, low, high, period
                found, free = found + 1, high
    return found


def _mark_unspoken(faults: Faults, folded: Folded, units: Tokens) -> None:
    opens_with_mark = is_one_of(folded.codes[folded.starts[:-1]], unspoken.OPENING_MARKS)
    for row in np.flatnonzero(opens_with_mark & (np.diff(folded.starts) <= unspoken.LONGEST)).tolist():
        if unspoken.NO_SPEECH.fullmatch(folded.line(row)):
            faults.verdicts[row] = Verdict.NO_SPEECH
    for row in np.flatnonzero(_CREDIT_HINTS.find(units)).tolist():
        line, start = folded.line(row), int(folded.starts[row])
        spans = unspoken.glued_credits(line)
        # Some patterns for whole lines allow any words around a credit, and those may be real speech.
        speech = len(line) - sum(end - begin for begin, end in spans)
        if unspoken.is_credit(line) and not (spans and speech > (24 if line.isascii() else 8)):
            faults.verdicts[row] = Verdict.CREDITS
        else:
            faults.cuts.extend(Cut(row, start + begin, start + end, Verdict.CREDITS) for begin, end in spans)
    faults.verdicts[units.lengths == 0] = Verdict.NO_SPEECH


def _mark_repeats(faults: Faults, folded: Folded, units: Tokens, story_starts: Ints) -> dict[int, str]:
    """Mark the sentences that a story has more than once. Return the words of those that are invented."""
    rows = np.flatnonzero(faults.verdicts == Verdict.SPEECH)
    distinct = Terms.of(sequence_keys(units.keys, units.starts)[rows], np.searchsorted(rows, story_starts))
    sentences, lengths = distinct.of_token, units.lengths[rows]
    repeated = distinct.first_token[sentences] != np.arange(len(rows))
    if not repeated.any():
        return {}
    echoes, loops = _cycles(sentences, lengths)
    invented = (distinct.counts[sentences] >= 4) & (lengths >= 2 * _REAL_SENTENCE) | loops
    # A long line of a loop is invented wherever else it stands. "Thank you" may also have been said.
    invented |= np.isin(sentences, sentences[invented]) & (lengths >= _REAL_SENTENCE)
    faults.verdicts[rows[repeated]] = Verdict.SAID_BEFORE
    faults.verdicts[rows[invented | echoes]] = Verdict.LOOP
    return {
        row: folded.span(units.begins[units.starts[row]], units.ends[units.starts[row + 1] - 1])
        for row in rows[invented & (lengths >= _REAL_SENTENCE)].tolist()
    }


def _cycles(sentences: Ints, lengths: Ints) -> tuple[Bools, Bools]:
    """Return the sentences that continue a cycle (A A, A B A B), and all of any that runs three times.

    Captions often give real speech twice, so the first of only two copies is taken to have been said.
    """
    echoes, loops = np.zeros((2, len(sentences)), bool)
    said = offsets(lengths)
    for period in range(1, _LONGEST_CYCLE + 1):
        same = np.concatenate([[False], sentences[period:] == sentences[:-period], [False]])
        for begin, end in np.flatnonzero(np.diff(same)).reshape(-1, 2).tolist():
            if end - begin >= period and said[end] - said[begin] >= _REAL_SENTENCE:
                echoes[begin + period : end + period] = True
                loops[begin : end + period] |= end - begin >= 2 * period
    return echoes, loops


def _mark_neighbours(
    faults: Faults, folded: Folded, units: Tokens, story_starts: Ints, phrases: dict[int, str]
) -> None:
    """Mark the copies of a loop's phrase that stand next to the loop, cut short or joined to other words."""
    story = owners(story_starts)
    for row, phrase in phrases.items():
        for other in (row - 1, row + 1):
            if not 0 <= other < len(story) or story[other] != story[row] or faults.verdicts[other]:
                continue
            first, end = units.starts[other : other + 2]
            begin = int(units.begins[first])
            words = folded.span(begin, units.ends[end - 1])
            if words == phrase or (end - first >= 3 and words in phrase):
                faults.verdicts[other] = Verdict.LOOP
            elif words.endswith(phrase) if other < row else words.startswith(phrase):
                at = begin + (len(words) - len(phrase) if other < row else 0)
                inside = np.ptp(np.searchsorted(units.begins[first:end], [at, at + len(phrase)]))
                if inside >= _REAL_SENTENCE > end - first - inside:
                    faults.verdicts[other] = Verdict.LOOP
                elif inside >= _REAL_SENTENCE:
                    faults.cuts.append(Cut(other, at, at + len(phrase), Verdict.LOOP))
