"""Forms a recording's sentences, and divides them where its stories start."""

import bisect
import functools
import heapq
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdsum.ingest.sentences.breaks import Breaks, within
from sdsum.ingest.sentences.timeline import Timeline
from sdsum.ingest.spans import Recording
from sdsum_core.inputs import Sentence

REACH_S = 2.5  # how far a story's boundary may move to meet the end of a sentence


class _Piece(NamedTuple):
    """A sentence, or a part of one at whose end a story could start."""

    sentence: Sentence
    track: int
    stop: int  # its end in the track's text


class Speech:
    """A recording's speech. Its tracks are cut one by one and then merged by time."""

    def __init__(self, recording: Recording) -> None:
        self._tracks = [Breaks(timeline) for timeline in map(Timeline, recording.tracks) if timeline.text]
        units = [unit for track in self._tracks for unit in track.timeline.units]
        starts = [unit.start for unit in units if unit.start is not None]
        timed = units and len(starts) == len(units)
        self.start_s = min(starts) if timed else None
        self.end_s = max(*starts, *(unit.end or 0 for unit in units)) if timed else None

    def sentences(self) -> list[Sentence]:
        return self._parts([[] for _ in self._tracks], 1)[0]

    def pieces(self) -> list[Sentence]:
        """Return the sentences, cut further wherever a story could start, with their marks as features."""
        return [piece.sentence for piece in self._pieces]

    def cut_at_pieces(self, firsts: Sequence[int]) -> list[list[Sentence]]:
        """Return the sentences of each part, given the number of each part's first piece."""
        reached = [0] * len(self._tracks)
        cuts: list[list[int]] = [[] for _ in self._tracks]
        for first, stop in itertools.pairwise(firsts):
            for piece in self._pieces[first:stop]:
                reached[piece.track] = piece.stop
            for offsets, offset in zip(cuts, reached, strict=True):
                offsets.append(offset)
        return self._parts(cuts, len(firsts))

    def cut_at_times(self, times: Sequence[float]) -> list[list[Sentence]]:
        """Return the sentences before, between and after ascending times.

        A cut is made at the piece that starts at its time, or else at the best break nearby.
        """
        cuts = [_offsets(track, edges, times) for track, edges in zip(self._tracks, self._edges, strict=True)]
        return self._parts(cuts, len(times) + 1)

    @functools.cached_property
    def _edges(self) -> list[dict[int, bool]]:
        """For each track, the offsets of its pieces in order, and whether each is a sentence's edge too."""
        found = []
        for track in self._tracks:
            edges = {0: True}
            for first, stop in itertools.pairwise(track.sentence_edges()):
                edges |= dict.fromkeys(track.story_starts(first, stop), False)
                edges[stop] = True
            found.append(edges)
        return found

    @functools.cached_property
    def _pieces(self) -> list[_Piece]:
        tracks = []
        for number, (track, edges) in enumerate(zip(self._tracks, self._edges, strict=True)):
            timeline, offsets = track.timeline, list(edges)
            features: dict[int, dict[str, float]] = {}
            for offset, span in zip(timeline.span_offsets, timeline.spans, strict=True):
                for mark in span.marks:
                    features.setdefault(offsets[bisect.bisect(offsets, offset) - 1], {})[mark] = 1.0
            pairs = itertools.pairwise(offsets)
            tracks.append([_Piece(timeline.sentence(a, b, features.get(a)), number, b) for a, b in pairs])
        return list(heapq.merge(*tracks, key=lambda piece: piece.sentence.start_s or 0))

    def _parts(self, cuts: Sequence[Sequence[int]], count: int) -> list[list[Sentence]]:
        """Return the sentences of each of `count` parts, given the offsets at which each track is cut."""
        parts: list[list[list[Sentence]]] = [[] for _ in range(count)]
        for track, edges, offsets in zip(self._tracks, self._edges, cuts, strict=True):
            ends = [offset for offset, whole in edges.items() if whole]
            for part, (first, stop) in zip(
                parts, itertools.pairwise([0, *offsets, len(track.text)]), strict=True
            ):
                pairs = itertools.pairwise([first, *within(ends, first, stop), stop])
                part.append([track.timeline.sentence(a, b) for a, b in pairs if a < b])
        return list(map(_merged, parts))


def _offsets(track: Breaks, edges: dict[int, bool], times: Sequence[float]) -> list[int]:
    """Return where to cut one track for each time."""
    timeline, size, pieces = track.timeline, len(track.text), list(edges)
    starts = list(itertools.accumulate((timeline.start_at(offset) or 0 for offset in pieces[:-1]), max))

    def fit(offset: int, time: float) -> float:
        """Return how good a cut is: how far a break of its strength may move, less how far it has to."""
        early = (timeline.end_at(offset) or 0) - time if offset else 0
        late = time - (timeline.start_at(offset) or 0) if offset < size else 0
        reach_s = REACH_S if edges.get(offset) else min(2 * track.strength(offset), 2)
        return reach_s - max(early, late, 0)

    cuts = [0]
    for time in times:
        exact = bisect.bisect_left(starts, round(time, 3))
        if starts[exact : exact + 1] == [round(time, 3)]:
            cut = pieces[exact]
        else:
            low = max(bisect.bisect_left(starts, time - REACH_S) - 1, 0)
            nearby = pieces[low : bisect.bisect_right(starts, time + REACH_S) + 1]
            gaps = [gap for first, stop in itertools.pairwise(nearby) for gap in track.gaps(first, stop)]
            cut = max((fit(offset, time), offset) for offset in nearby + gaps)[1]
        cuts.append(max(cut, cuts[-1]))
    return cuts[1:]


def _merged(tracks: Iterable[list[Sentence]]) -> list[Sentence]:
    return list(heapq.merge(*tracks, key=lambda sentence: sentence.start_s or 0))
