"""Cuts a recording into stories, headlines, adverts and links."""

import os
from collections.abc import Iterable

import numpy as np

from sdsum_core.arrays import Floats
from sdsum_core.inputs import Sentence, Stories
from sdsum_core.model import Model
from sdsum_core.stories.delivery import delivery
from sdsum_core.stories.habits import PART, Habits, habit_inputs
from sdsum_core.stories.search import RunningOrder, best_cut
from sdsum_core.stories.segments import ADVERT, KINDS, STORY, Segment
from sdsum_core.stories.units import Units
from sdsum_core.stories.weights import Weights, normalised

_MARKED, _UNMARKED = 8.0, -2.0  # the least log odds at a captioner's story mark, and what its absence adds
_KIND_WEIGHT = 0.02  # for each unit of speech


class StoryFinder:
    """Finds the stories in a recording. `model`, or its folder, may hold the habits of a station."""

    def __init__(self, model: Model | str | os.PathLike[str] | None = None):
        if not (model is None or isinstance(model, Model)):
            model = Model.load(model)
        self._habits = model.part(PART, Habits) if model and PART in model else None

    def find(self, sentences: Iterable[str | Sentence]) -> list[Segment]:
        """Return the segments that cover these sentences, in order. A recording of one story gives one."""
        recording = Stories.of([sentences])
        return self.cut(recording, Units.of(recording.texts)) if recording.texts else []

    def cut(self, recording: Stories, units: Units) -> list[Segment]:
        """Return what `find` does, for sentences that are in columns already."""
        weights, habits = Weights.builtin(), self._habits
        scores = weights.scores(recording, units)
        if habits:
            scores += (
                habit_inputs(scores, habits.cues.scores(units), delivery(recording, units))
                @ habits.correction
            )
        return segments_of(scores, recording, units, (habits or weights).order)


def segments_of(scores: Floats, recording: Stories, units: Units, order: RunningOrder) -> list[Segment]:
    """Return the best cut by these scores, which are laid out as `Weights.scores` gives them."""
    boundary, kinds = scores[:, 0], normalised(scores)[:, 1:]
    if (marked := recording.feature("story_mark") > 0)[1:].any():
        # One or two marks don't show that the captioner marks every story.
        boundary = np.where(marked, np.maximum(boundary, _MARKED), boundary + _UNMARKED * (marked.sum() > 2))
    cut = best_cut(boundary, kinds * (np.diff(units.edges) * _KIND_WEIGHT)[:, None], units.edges, order)
    found = [kind for _, kind in cut]
    if found.count(STORY) < 2 and not (STORY in found and ADVERT in found):
        return [Segment(0, len(boundary) - 1)]
    stops = [first for first, _ in cut[1:]] + [len(boundary)]
    confidence = np.exp(-np.logaddexp(0, -boundary))
    return [
        Segment(first, stop - 1, KINDS[kind], round(float(confidence[first]), 3) if first else 1.0)
        for (first, kind), stop in zip(cut, stops, strict=True)
    ]
