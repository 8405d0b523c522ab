"""Growing a word into the whole name or phrase that it is part of.

Occurrences are compared by their characters, since a segmenter cuts one name in different ways:
沈国|中到 in one sentence, and 沈国中|表示 in the next.
"""

from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Bools, Ints
from sdsum_core.compiled import compiled, int64

# How readily a word joins a phrase that it always stands beside.
NEVER, IF_LIKELY, ALWAYS = range(3)  # IF_LIKELY: if the phrase is a name, or is said three times

_LONGEST, _LONGEST_HAN = 40, 12  # characters
_ENDING, _LEAST_STEM = 2, 4  # letters
_SLOTS = 1 << 13


class Text(NamedTuple):
    codes: Ints
    story_starts: Ints  # among the words, which the other fields go by
    begins: Ints
    ends: Ints
    han: Bools
    name: Bools
    joins: Ints
    adjacent: Bools  # no punctuation parts it from the next word
    linked: Bools  # it makes one name or compound with the next word


def grow_phrases(text: Text, seed_starts: Ints, seeds: Ints, most: int) -> tuple[Ints, Ints, Ints]:
    """Return up to `most` distinct phrases for each story: their `starts`, and their spans in `codes`."""
    starts, spans = np.zeros(len(seed_starts), np.int64), np.empty((2, len(seeds)), np.int64)
    earlier, word_at = np.empty((2, len(text.codes)), np.int32)
    latest = np.full(_SLOTS, -1, np.int32)
    _grow_all(text, seed_starts, seeds, most, latest, earlier, word_at, starts, spans[0], spans[1])
    return starts, spans[0, : starts[-1]], spans[1, : starts[-1]]


@compiled
def _grow_all(
    text: Text,
    seed_starts: Ints,
    seeds: Ints,
    most: int,
    latest: Ints,
    earlier: Ints,
    word_at: Ints,
    starts: Ints,
    found_begins: Ints,
    found_ends: Ints,
) -> None:
    codes, story_starts, begins, ends, han, name, joins, adjacent, linked = text
    count = 0
    for story in range(len(starts) - 1):
        low, high = story_starts[story], story_starts[story + 1] - 1
        # Chain the places where a phrase may begin, by their first two characters.
        for word in range(low, high + 1):
            for at in range(begins[word], ends[word] if han[word] else begins[word] + 1):
                slot = (31 * codes[at] + codes[at + 1]) % _SLOTS
                earlier[at], latest[slot], word_at[at] = latest[slot], at, word

        for seed in seeds[seed_starts[story] : seed_starts[story + 1]]:
            if count - starts[story] == most:
                break
            first, last = _with_links(linked, seed, seed, low, high)
            begin, size = begins[first], ends[last] - begins[first]
            longest = _LONGEST_HAN if han[seed] else _LONGEST
            if size > _LONGEST:
                continue
            head = latest[(31 * codes[begin] + codes[begin + 1]) % _SLOTS]

            # How many characters on each side do all its occurrences share?
            times, left, right, at = 0, min(longest, begins[first] - begins[low]), longest, head
            while at >= begins[low] and left + right > 0:
                if _shared(codes, at, begin, 1, size) == size:
                    times += 1
                    left = _shared(codes, at - 1, begin - 1, -1, left)
                    right = _shared(codes, at + size, begin + size, 1, right)
                at = earlier[at]

            # Take the occurrence whose words cover the most of those.
            least = IF_LIKELY if times > 2 or name[seed] else ALWAYS
            at = head if times > 1 and left + right > 0 else -1
            while at >= begins[low]:
                if _shared(codes, at, begin, 1, size) == size:
                    i = j = int64(word_at[at])
                    while j < high and ends[j] < at + size:
                        j += 1
                    if begins[i] >= at - left and ends[j] <= at + size + right:
                        while (
                            i > low
                            and adjacent[i - 1]
                            and joins[i - 1] >= least
                            and begins[i - 1] >= at - left
                        ):
                            i -= 1
                        while (
                            j < high
                            and adjacent[j]
                            and joins[j + 1] >= least
                            and ends[j + 1] <= at + size + right
                        ):
                            j += 1
                        i, j = _with_links(linked, i, j, low, high)
                        if ends[last] - begins[first] <= ends[j] - begins[i] <= longest:
                            first, last = i, j
                at = earlier[at]

            begin, size, is_new = begins[first], ends[last] - begins[first], True
            least_stem = size + 1 if han[seed] else max(size - _ENDING, _LEAST_STEM)
            for other in range(starts[story], count):
                its_begin, its_end = found_begins[other], found_ends[other]
                for place in range(its_begin, its_end - size + 1):
                    is_new &= codes[place] != codes[begin] or _shared(codes, place, begin, 1, size) < size
                # "gangs" adds nothing to "gang", nor "Kenyan" to "Kenya".
                if least_stem <= its_end - its_begin < size and codes[its_begin] == codes[begin]:
                    is_new &= _shared(codes, begin, its_begin, 1, size) < its_end - its_begin
                # The 中到 of 沈国|中到 begins within a name that was found before.
                is_new &= _shared(codes, begin, its_end - 1, -1, its_end - its_begin) < its_end - its_begin
            found_begins[count], found_ends[count] = begin, begin + size
            count += is_new
        starts[story + 1] = count


@compiled
def _with_links(linked: Bools, first: int, last: int, low: int, high: int) -> tuple[int, int]:
    low, high = max(low, first - _LONGEST), min(high, last + _LONGEST)  # any more is too long in any case
    while first > low and linked[first - 1]:
        first -= 1
    while last < high and linked[last]:
        last += 1
    return first, last


@compiled
def _shared(codes: Ints, one: int, other: int, step: int, most: int) -> int:
    """Return how many characters are the same from these two places on, within their lines."""
    count = 0
    while count < most and codes[one + count * step] == codes[other + count * step] != 10:
        count += 1
    return count
