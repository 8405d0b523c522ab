"""Lexical cohesion: how far the speech before each sentence shares its words and topic with what follows."""

from collections.abc import Iterator

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.stories.topics import Topics
from sdsum_core.stories.units import Units

# Amounts of speech before and after a gap, as `Units.places` counts them. About 5 are said in a second.
_WINDOWS = [
    (30, 30),
    (80, 80),
    (200, 200),
    (500, 500),
    (1200, 1200),
    (40, 300),
    (300, 40),
    (100, 800),
    (800, 100),
]
_REACHES = (60, 250, 1000)
_PASSAGE = 400
_NEVER = 10**9


class Cohesion:
    """Each term's links to the last time that it was said and to the next, and each sentence's topic.

    Every measure takes time that is linear in the recording's length.
    """

    def __init__(self, units: Units, topics: Topics):
        ends, terms = units.terms
        order = np.argsort(terms, kind="stable")
        terms, ends = terms[order], ends[order]
        self.edges, self.sentence, self.place = units.edges, units.sentence[ends], units.places[ends]
        is_new = np.ones(len(terms), bool)
        is_new[1:] = terms[1:] != terms[:-1]
        self.since = np.where(is_new, _NEVER, np.diff(self.place, prepend=0))
        self.until = np.roll(self.since, -1)

        self.weight, vector_rows = topics.look_up(terms)
        # A term that comes up again and again, such as the station's name, says little about any one story.
        term = np.cumsum(is_new) - 1
        returns = np.bincount(term, self.since > _PASSAGE)[term] / max(1, self.edges[-1] / 20_000)
        self.local_weight = self.weight / np.maximum(returns, 1)

        said = np.zeros((len(units.keys) + 1, topics.vectors.shape[1]), np.int8)
        said[ends] = topics.vectors[vector_rows]
        self.topic = np.add.reduceat(said, units.starts[:-1], dtype=np.float32)
        self.topic[np.diff(units.starts) == 0] = 0

    def measures(self) -> Floats:
        """Return a row of measures for each sentence, of the speech around its start."""
        columns = [*self._shared_across_gaps(), *self._repeated_from_sentences(), *self._topic_likeness()]
        return np.column_stack(columns).astype(np.float32)

    def _shared_across_gaps(self) -> Iterator[Floats]:
        """Yield, for each window, the weight of the terms that are on both sides of each sentence's start."""
        gaps = self.edges[:-1]
        for weight in (self.weight, self.local_weight):
            said = np.append(0, np.cumsum(np.bincount(self.place, weight, self.edges[-1])))
            for before, after in _WINDOWS:
                # One link joins a term's last use before a gap to its first use after it.
                links = np.flatnonzero(self.since <= before + after)
                late = self.place[links]
                early = late - self.since[links]
                first, last = np.maximum(early, late - after) + 1, np.minimum(late, early + before)
                steps = np.bincount(first, weight[links], len(said) + 1)
                steps = steps - np.bincount(last + 1, weight[links], len(said) + 1)
                left = said[gaps] - said[np.maximum(gaps - before, 0)]
                right = said[np.minimum(gaps + after, len(said) - 1)] - said[gaps]
                yield 4 * np.sqrt(np.maximum(np.cumsum(steps)[gaps], 0) / np.sqrt((left + 1) * (right + 1)))

    def _repeated_from_sentences(self) -> Iterator[Floats]:
        """Yield the shares of each sentence's terms that are said shortly before, after, or far off."""
        count = len(self.edges) - 1
        total = np.bincount(self.sentence, self.weight, count)
        is_first = self.place - self.since < self.edges[self.sentence]
        is_last = self.place + self.until >= self.edges[self.sentence + 1]
        # Uses within one sentence count as one.
        since, until = self.since[is_first], self.until[is_last]
        sentence, weight = self.sentence[is_first], self.weight[is_first]

        def share(chosen: Bools) -> Floats:
            return 2 * np.sqrt(np.bincount(sentence, weight * chosen, count) / (total + 1))

        yield 4 * total / (np.diff(self.edges) + 5)
        for reach in _REACHES:
            yield share(since <= reach)
            yield share(until <= reach)
        yield share((since > 1000) & (until <= 400))
        yield share((until > 1000) & (since <= 400))
        # Headlines name what comes up only much later, or much earlier.
        yield share((since > 250) & (until > 250) & (until < 20_000))
        yield share((since > 250) & (until > 250) & (since < 20_000))

    def _topic_likeness(self) -> Iterator[Floats]:
        """Yield the cosines of the topics before and after each sentence's start, and of its own."""
        totals = np.vstack([np.zeros_like(self.topic[:1]), np.cumsum(self.topic, axis=0, dtype=float)])
        here, middles = np.arange(len(self.topic)), (self.edges[1:] + self.edges[:-1]) / 2

        def left(size: int) -> Floats:
            first = np.searchsorted(middles, self.edges[:-1] - size).clip(0, (here - 1).clip(0))
            return _directions(totals[:-1] - totals[first])

        def right(size: int) -> Floats:
            stop = np.searchsorted(middles, self.edges[:-1] + size).clip(here + 1)
            return _directions(totals[stop] - totals[:-1])

        for before, after in _WINDOWS:
            yield 2 * np.vecdot(left(before), right(after))
        own = _directions(self.topic)
        for size in (80, 300):
            yield 2 * np.vecdot(own, left(size))
            yield 2 * np.append(np.vecdot(own[:-1], right(size)[1:]), 0)


def _directions(vectors: Floats) -> Floats:
    """Return the rows at about unit length; those of very few words stay shorter."""
    vectors = vectors.astype(np.float32)
    return vectors / (np.sqrt(np.vecdot(vectors, vectors))[:, None] + 50)
