"""How well a cut agrees with a programme's true one: boundary F1, Pk and WindowDiff."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints, offsets
from sdsum_core.stories.delivery import start_times
from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.segments import KINDS, STORY, TOLERANCE_S, Segment


@dataclass(frozen=True)
class BoundaryScores:
    """Totals, which add up over programmes."""

    hits: int = 0
    true: int = 0
    found: int = 0
    windows: int = 0
    pk_errors: int = 0
    window_diff_errors: int = 0
    # Amounts of speech
    news: int = 0
    news_mismarked: int = 0
    other: int = 0
    other_marked: int = 0

    @classmethod
    def of(cls, programme: Programme, segments: Sequence[Segment]) -> Self:
        opens = np.zeros(len(programme.opens), bool)
        opens[[segment.first for segment in segments]] = True
        kinds = np.array([KINDS.index(segment.kind) for segment in segments])[np.cumsum(opens) - 1]
        true, found = _boundaries(programme.opens, programme.kinds), _boundaries(opens, kinds)
        if programme.lacks_kinds:  # setting the opening and the sign-off apart is then no error
            news = np.flatnonzero(kinds == STORY)
            outer = np.r_[: news[0], news[-1] : len(found)]
            found[outer] &= true[outer]
        edges, times = programme.units.edges, start_times(programme.recording, programme.units)[1:]
        sizes, is_news, is_marked = np.diff(edges), programme.kinds == STORY, kinds != STORY
        amounts = (
            sizes[mask].sum() for mask in (is_news, is_news & is_marked, ~is_news, ~is_news & is_marked)
        )
        counts = _hits(times[true], times[found]), int(true.sum()), int(found.sum())
        return cls(*counts, *window_errors(true, found), *map(int, amounts))

    def __add__(self, other: BoundaryScores) -> BoundaryScores:
        return BoundaryScores(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.hits / (self.true + self.found) if self.true + self.found else 1.0

    @property
    def precision(self) -> float:
        return self.hits / max(1, self.found)

    @property
    def recall(self) -> float:
        return self.hits / max(1, self.true)

    @property
    def pk(self) -> float:
        return self.pk_errors / max(1, self.windows)

    @property
    def window_diff(self) -> float:
        return self.window_diff_errors / max(1, self.windows)


def window_errors(true: Bools, found: Bools) -> tuple[int, int, int]:
    """Return the number of windows, and of those that Pk and that WindowDiff count as errors.

    `true` and `found` say which gaps between sentences are boundaries. A window is half as long as the
    mean true segment. Pk (Beeferman et al. 1999) asks whether it holds any boundary, and WindowDiff
    (Pevzner and Hearst 2002) how many.
    """
    size = max(1, round(len(true) / (2 * (true.sum() + 1))))
    wanted, given = (before[size:] - before[:-size] for before in (offsets(true), offsets(found)))
    return len(wanted), int(np.sum((wanted > 0) != (given > 0))), int(np.sum(wanted != given))


def _boundaries(opens: Bools, kinds: Ints) -> Bools:
    """Return the gaps that have a story on either side; neighbouring adverts and links count as one."""
    return opens[1:] & ((kinds[1:] == STORY) | (kinds[:-1] == STORY))


def _hits(true: Floats, found: Floats) -> int:
    """Return how many true boundaries have a found one of their own nearby."""
    unused = found.astype(float)
    for time in true if len(found) else ():
        distance = np.abs(unused - time)
        if distance.min() <= TOLERANCE_S:
            unused[distance.argmin()] = np.inf
    return int(np.isinf(unused).sum())
