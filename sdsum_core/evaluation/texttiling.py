"""TextTiling (Hearst 1997), the usual baseline for finding boundaries without training."""

import numpy as np
from scipy import ndimage, sparse

from sdsum_core.arrays import Floats
from sdsum_core.stories.segments import Segment
from sdsum_core.stories.topics import Topics
from sdsum_core.stories.units import Units

# Hearst's settings
_ROW = 40  # the amount of speech in a token-sequence: 20 words
_BLOCK = 6  # token-sequences on each side of a gap
_LEAST_APART = 3  # token-sequences between boundaries
_STOP_WEIGHT = 0.03  # terms in more than about a quarter of all stories stand in for a stop list


def texttiling(units: Units, topics: Topics) -> list[Segment]:
    """Return the segments between the deepest dips in lexical similarity, moved to sentences' starts."""
    rows, sentences = int(units.edges[-1]) // _ROW + 1, len(units.edges) - 1
    ends, terms = units.terms
    content = topics.look_up(terms)[0] > _STOP_WEIGHT
    firsts = {0}
    if rows > 2 and content.any():
        distinct, column = np.unique(terms[content], return_inverse=True)
        row = units.places[ends[content]] // _ROW
        counts = sparse.csr_array((np.ones(len(row)), (row, column)), (rows, len(distinct)))
        gaps = _deepest(ndimage.uniform_filter1d(_block_similarity(counts), 3, mode="nearest"))
        middles = (units.edges[1:] + units.edges[:-1]) / 2
        firsts |= set(np.searchsorted(middles, [(gap + 1) * _ROW for gap in gaps]).tolist()) - {sentences}
    starts = sorted(firsts)
    return [Segment(first, stop - 1) for first, stop in zip(starts, [*starts[1:], sentences], strict=True)]


def _block_similarity(counts: sparse.csr_array) -> Floats:
    """Return the cosine of the blocks before and after each gap between rows."""
    shape = counts.shape[0] - 1, counts.shape[0]
    left, right = (
        sum(sparse.eye_array(*shape, k=k) for k in steps if abs(k) < shape[1]) @ counts
        for steps in (range(1 - _BLOCK, 1), range(1, _BLOCK + 1))
    )
    return (left * right).sum(1) / np.sqrt(np.maximum((left * left).sum(1) * (right * right).sum(1), 1))


def _deepest(similarity: Floats) -> list[int]:
    """Return the dips that are deeper than the mean dip less half a standard deviation."""
    peaks = np.array([similarity, similarity[::-1]])
    for side in peaks:  # climb from each gap for as long as the similarity rises
        rises = np.diff(side, prepend=-np.inf) > 0
        side[:] = side[np.maximum.accumulate(np.arange(len(side)) * rises)]
    left, right = peaks[0] - similarity, peaks[1, ::-1] - similarity
    dips = np.flatnonzero((left > 0) & (right > 0))
    depth = (left + right)[dips]
    chosen: set[int] = set()
    for at in np.argsort(-depth, kind="stable"):
        gap = int(dips[at])
        is_apart = chosen.isdisjoint(range(gap - _LEAST_APART + 1, gap + _LEAST_APART))
        if is_apart and depth[at] >= depth.mean() - depth.std() / 2:
            chosen.add(gap)
    return sorted(chosen)
