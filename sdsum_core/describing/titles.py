"""A title for each story: the stretch of its opening that is most like a headline and reads well."""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from sdsum_core.arrays import Floats, Ints, offsets, owners
from sdsum_core.describing import opening as marks
from sdsum_core.describing.candidates import Candidates, candidates
from sdsum_core.describing.opening import Opening, mark_kinds
from sdsum_core.describing.title_features import features
from sdsum_core.describing.word_table import builtin_parts
from sdsum_core.ranking.min_risk.network import Network
from sdsum_core.text.folding import is_one_of
from sdsum_core.text.script import COMMON_HAN

_MOST_CHARS = 200  # which only a "word" such as a long address can pass
_OPENERS, _CLOSERS = '"“「『《（(【', '"”」』》）)】'


@dataclass(frozen=True)
class Weights:
    """A linear scorer for English. From written news it carries over to speech better than a network."""

    of_features: Floats

    def __call__(self, inputs: Floats) -> Floats:
        # Row by row, so that a sum is rounded alike in any batch.
        return reduce(np.add, self.of_features[:, None] * inputs)


class Titles(NamedTuple):
    texts: list[str]  # "" for a story with no speech, or none but greetings and hand-overs
    terms: Ints  # of all their words


def titles(opening: Opening) -> Titles:
    found = [""] * len(opening.batch)
    if not len(opening) or not len((offered := candidates(opening)).story):
        return Titles(found, np.zeros(0, np.int64))
    best = _best_of_each(_likeness(opening, offered) - offered.penalties, offered.story)
    first, last = offered.first[best], offered.last[best]
    for story, title in zip(offered.story[best].tolist(), _spelled(opening, first, last), strict=True):
        found[story] = title
    bounds = offsets(last - first + 1)
    return Titles(found, opening.terms[np.arange(bounds[-1]) + (first - bounds[:-1])[owners(bounds)]])


def _likeness(opening: Opening, offered: Candidates) -> Floats:
    """Return how like a headline each candidate is, in points of ROUGE above others of its story."""
    inputs, parts = features(opening, offered), builtin_parts()
    stories = opening.batch.story[opening.rows]
    votes = np.diff(opening.starts) * np.where(opening.chinese[opening.starts[:-1]], 1, -1)
    chinese = (np.bincount(stories, votes) > 0)[offered.story]  # by most of the story's opening
    if not chinese.any():
        return parts.part("english", Weights)(inputs)
    scores = parts.part("titler", Network)(inputs)[0]
    scores[~chinese] = parts.part("english", Weights)(inputs[:, ~chinese])
    return scores


def _best_of_each(scores: Floats, groups: Ints) -> Ints:
    """Return the first place with the highest score in each run of equal `groups`."""
    firsts = np.flatnonzero(np.diff(groups, prepend=-1))
    highest = np.repeat(np.maximum.reduceat(scores, firsts), np.diff(firsts, append=len(groups)))
    places = np.flatnonzero(scores == highest)
    return places[np.searchsorted(places, firsts)]


def _spelled(opening: Opening, first: Ints, last: Ints) -> list[str]:
    """Return these stretches as the story writes them, with the brackets and signs at their ends."""
    codes, kinds = opening.batch.folded.codes, mark_kinds()
    begins, ends = opening.begins[first], opening.ends[last]
    before = codes[begins - 1]
    begins -= (kinds[before] & (marks.OPENER | marks.QUOTE) > 0) | is_one_of(before, "$£€¥#@")
    ends += codes[ends] == ord("%")
    closing = marks.CLOSER | marks.QUOTE
    ends += is_one_of(codes[ends], ".,。!") & (kinds[codes.take(ends + 1, mode="clip")] & closing > 0)
    for _ in range(2):
        ends += kinds[codes[ends]] & (closing | marks.QUESTION) > 0
    spelled = opening.batch.folded.as_written(begins, np.minimum(ends, begins + _MOST_CHARS))
    plain = (
        (begins == opening.begins[first]) & (ends == opening.ends[last]) & (codes[begins] >= COMMON_HAN.start)
    )
    return [
        title if is_plain else _tidied(title) for title, is_plain in zip(spelled, plain.tolist(), strict=True)
    ]


def _tidied(title: str) -> str:
    """Return the title with a capital, and without a mark at either end whose partner was left out."""
    if not (title[0].isalnum() and title[-1].isalnum()):
        for opener, closer in zip(_OPENERS, _CLOSERS, strict=True):
            if title.count(opener) % 2 if opener == closer else title.count(opener) != title.count(closer):
                title = title.removesuffix(closer) if title.endswith(closer) else title.removeprefix(opener)
        title = title.rstrip(".,。，")
    return title[0].upper() + title[1:] if title[0].islower() and not title[1:2].isupper() else title
