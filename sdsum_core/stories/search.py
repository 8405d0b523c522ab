"""The best cut of a whole recording: a semi-Markov search over segments, their kinds and their lengths."""

from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.stories.segments import KINDS, STORY

_OPEN_SEGMENTS = 24  # the possible starts kept for each kind; keeps the search linear for any lengths
_LEAST_LOG_ODDS = -5.5  # a gap below this is cut only if the likeliest kind changes there
LENGTH_STEPS = 32

type Cut = list[tuple[int, int]]  # each segment's first sentence and kind


def length_step(sizes: Ints) -> Ints:
    """Return the bin of each amount of speech: two bins for each doubling."""
    return np.minimum(2 * np.log2(sizes + 1), LENGTH_STEPS - 1).astype(np.int64)


@dataclass(frozen=True)
class RunningOrder:
    """What a segment adds to the score of a cut, whatever its words are."""

    lengths: Floats  # by `length_step` and kind
    transitions: Floats  # by the kind before it and its own


def best_cut(boundary: Floats, kinds: Floats, edges: Ints, order: RunningOrder) -> Cut:
    """Return the cut with the highest score.

    A cut scores `boundary` for each sentence that starts a segment, and `kinds` for each sentence's kind.
    `edges` is the amount of speech before each sentence, and in all.
    """
    may_cut = (boundary > _LEAST_LOG_ODDS) | (np.diff(kinds.argmax(axis=1), prepend=0) != 0)
    gaps = np.concatenate([[0], 1 + np.flatnonzero(may_cut[1:]), [len(boundary)]])
    places = edges[gaps]
    totals = np.vstack([np.zeros(len(KINDS)), np.cumsum(kinds, axis=0, dtype=float)])[gaps]
    every_kind = np.arange(len(KINDS))

    # By gap and kind: the best score with which a segment opens there, less `totals`; the kind before that
    # segment; and where the best segment that closes there began.
    opening = np.zeros((len(gaps), len(KINDS)))
    kind_before, began = np.zeros((2, len(gaps), len(KINDS)), np.int64)
    in_play = np.zeros((1, len(KINDS)), np.int64)
    closing = opening[0]
    for gap in range(1, len(gaps)):
        opened = opening[in_play, every_kind]
        scores = opened + order.lengths[length_step(places[gap] - places[in_play]), every_kind]
        best = scores.argmax(axis=0)
        began[gap], closing = in_play[best, every_kind], scores[best, every_kind] + totals[gap]
        if gap < len(gaps) - 1:
            following = closing[:, None] + order.transitions
            kind_before[gap] = following.argmax(axis=0)
            opening[gap] = following.max(axis=0) + boundary[gaps[gap]] - totals[gap]
            if len(in_play) < _OPEN_SEGMENTS:
                in_play = np.vstack([in_play, np.full(len(KINDS), gap)])
            else:
                in_play[opened.argmin(axis=0), every_kind] = gap

    cut, gap, kind = [], len(gaps) - 1, int(closing.argmax()) if len(gaps) > 2 else STORY
    while gap:
        gap = began[gap, kind]
        cut.append((int(gaps[gap]), kind))
        kind = int(kind_before[gap, kind])
    return cut[::-1]
