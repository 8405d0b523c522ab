"""Cuts a recording into stories, headlines, adverts and links."""

import math
import os
from collections.abc import Iterable

import numpy as np

from sdsum_core.arrays import Floats, Ints
from sdsum_core.inputs import Sentence, Stories, sentences_of
from sdsum_core.model import Model
from sdsum_core.stories.delivery import delivery, start_times
from sdsum_core.stories.habits import PART, Habits, habit_inputs
from sdsum_core.stories.search import Cut, RunningOrder, best_cut
from sdsum_core.stories.segments import ADVERT, KINDS, STORY, TOLERANCE_S, Segment
from sdsum_core.stories.units import Units
from sdsum_core.stories.weights import Weights, normalised

_MARKED, _UNMARKED = 8.0, -2.0  # the least log odds at a captioner's story mark, and what its absence adds
_NEIGHBOURS = 5  # at most so many gaps on each side pool their chances
_WORTH_POOLING, _LEFT_OVER = 0.1, 0.05  # chances: the least for a pool, and the most that its other gaps keep
_EXACTNESS = 0.3  # what a boundary at the very gap is worth, over one within the tolerance
_KIND_WEIGHT = 0.03  # for each unit of speech
_STORY_HANDICAP = 0.7  # in log odds; where the networks are unsure of a kind, they lean to the commonest
_LEAST_EVIDENCE = 1.3  # -log of the chance that every boundary is false: about 1 in 4
_TOO_LONG, _LONGEST_PART, _SHORTEST_PART = 4500, 1800, 400  # amounts of speech: about 15, 6 and 1 1/2 minutes
_LEAST_TO_DIVIDE = -4.0  # log odds


class StoryFinder:
    """Finds the stories in a recording. `model`, or its folder, may hold the habits of a station."""

    def __init__(self, model: Model | str | os.PathLike[str] | None = None):
        loaded = Model.empty() if model is None else Model.of(model)
        self._habits = loaded.part(PART, Habits) if PART in loaded else None

    def find(self, sentences: Iterable[str | Sentence]) -> list[Segment]:
        """Return the segments that cover these sentences, in order. A recording of one story gives one."""
        recording = Stories.of([sentences_of(sentences)])
        return self.cut(recording, Units.of(recording.texts)) if recording.texts else []

    def cut(self, recording: Stories, units: Units) -> list[Segment]:
        """Return what `find` does, for sentences that are in columns already."""
        weights, habits = Weights.builtin(), self._habits
        scores = weights.scores(recording, units)
        if habits:
            inputs = habit_inputs(scores, habits.cues.scores(units), delivery(recording, units))
            scores += inputs @ habits.correction
        return segments_of(scores, recording, units, (habits or weights).order)


def segments_of(scores: Floats, recording: Stories, units: Units, order: RunningOrder) -> list[Segment]:
    """Return the best cut by these scores, which are laid out as `Weights.scores` gives them."""
    boundary, kinds = scores[:, 0], normalised(scores)[:, 1:]
    kinds[:, STORY] -= _STORY_HANDICAP
    if (marked := recording.feature("story_mark") > 0)[1:].any():
        # One or two marks don't show that the captioner marks every story.
        boundary = np.where(marked, np.maximum(boundary, _MARKED), boundary + _UNMARKED * (marked.sum() > 2))
    kind_scores = kinds * (np.diff(units.edges) * _KIND_WEIGHT)[:, None]
    cut = best_cut(pooled(boundary, start_times(recording, units)), kind_scores, units.edges, order)
    added = _divisions(cut, boundary, units.edges) if _is_programme(cut, kinds, units.edges) else []
    if not added and _is_one_story(cut, boundary):
        return [Segment(0, len(boundary) - 1)]
    cut = sorted(cut + added)
    stops = [first for first, _ in cut[1:]] + [len(boundary)]
    confidence = np.exp(-np.logaddexp(0, -boundary))
    return [
        Segment(first, stop - 1, KINDS[kind], round(float(confidence[first]), 3) if first else 1.0)
        for (first, kind), stop in zip(cut, stops, strict=True)
    ]


def pooled(boundary: Floats, times: Floats) -> Floats:
    """Return the log odds, with the chances of nearby gaps given to the one that best stands for them.

    The networks may be sure of a boundary and yet divide its chance between several gaps. A gap that is
    more likely than not keeps its boundary. Elsewhere it goes where most chance is within the tolerance.
    """
    chances = np.exp(-np.logaddexp(0, -boundary))
    chances[0] = 0  # the recording's start
    around = np.arange(len(chances))[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    inside = around.clip(0, len(chances) - 1)
    is_near = (around == inside) & (np.abs(times[inside] - times[:, None]) <= TOLERANCE_S)
    kept = chances * (chances >= 0.5)
    free = chances - kept
    totals = kept + np.sum(free[inside] * is_near, axis=1)
    ranked = np.lexsort((-totals - _EXACTNESS * chances, kept == 0))
    odds = boundary.copy()
    for gap in ranked[totals[ranked] > _WORTH_POOLING]:
        if kept[gap] or free[gap]:
            near = inside[gap, is_near[gap] & (free[inside[gap]] > 0)]
            total = min(kept[gap] + free[near].sum(), 0.999)
            odds[near], free[near] = np.minimum(boundary[near], _log_odds(_LEFT_OVER)), 0
            odds[gap] = max(boundary[gap], _log_odds(total))
    return odds


def _log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))


def _is_programme(cut: Cut, kinds: Floats, edges: Ints) -> bool:
    """Return whether the recording has several stories, or greets and signs off, unlike a lone talk."""
    others = edges[:-1][kinds.argmax(axis=1) != STORY]
    is_framed = len(others) and others[0] < _SHORTEST_PART and others[-1] > edges[-1] - _SHORTEST_PART
    return bool(is_framed) or sum(kind == STORY for _, kind in cut) > 2


def _is_one_story(cut: Cut, boundary: Floats) -> bool:
    """Return whether the cut has too few stories, or too doubtful boundaries, to be made."""
    kinds = [kind for _, kind in cut]
    if STORY not in kinds or (kinds.count(STORY) == 1 and ADVERT not in kinds):
        return True
    return np.logaddexp(0, boundary[[first for first, _ in cut[1:]]]).sum() < _LEAST_EVIDENCE


def _divisions(cut: Cut, boundary: Floats, edges: Ints) -> Cut:
    """Return further segments that divide very long stories at their likeliest gaps.

    A host who talks freely drifts from topic to topic, so that no one gap stands out.
    """
    spans = zip(cut, [*(first for first, _ in cut[1:]), len(boundary)], strict=True)
    long = [(a, b) for (a, kind), b in spans if kind == STORY and edges[b] - edges[a] > _TOO_LONG]
    added = []
    while long:
        first, stop = long.pop()
        low, high = np.searchsorted(edges, [edges[first] + _SHORTEST_PART, edges[stop] - _SHORTEST_PART])
        if edges[stop] - edges[first] > _LONGEST_PART and low < high:
            gap = int(low + boundary[low:high].argmax())
            if boundary[gap] > _LEAST_TO_DIVIDE:
                added.append((gap, STORY))
                long += [(first, gap), (gap, stop)]
    return added
