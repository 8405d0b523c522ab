"""A few stories to read beside the figures, picked by a hash of their ids and never by their scores."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sdsum_core.arrays import Bools, Floats
from sdsum_core.batch import Batch
from sdsum_core.inputs import Stories

KEPT = 4
_READABLE_SENTENCES = 40


@dataclass(frozen=True)
class ExampleStory:
    story: Stories  # of one story, as it was given
    chosen: dict[str, list[int]]  # by label: places in `story.texts`
    rouge_2: dict[str, float]


def sampled(
    held: Sequence[ExampleStory],
    stories: Stories,
    batch: Batch,
    chosen: Mapping[str, Bools],
    rouge_2: Mapping[str, Floats],
) -> list[ExampleStory]:
    """Return the examples to keep, of those held so far and these stories, which `batch` was made of."""

    def example(story: int) -> ExampleStory:
        own = slice(*batch.starts[story : story + 2])
        places = batch.source_rows[own] - stories.starts[story]
        return ExampleStory(
            stories.take([story]),
            {label: places[marks[own]].tolist() for label, marks in chosen.items()},
            {label: float(scores[story]) for label, scores in rouge_2.items()},
        )

    priorities = list(map(_priority, stories.keys, np.diff(stories.starts).tolist(), strict=False))
    entered = map(example, sorted(range(len(stories)), key=priorities.__getitem__)[:KEPT])
    return sorted([*held, *entered], key=lambda s: _priority(s.story.keys[0], len(s.story.texts)))[:KEPT]


def _priority(key: str, sentences: int) -> tuple[int, int]:
    """Return a sort key that is pseudo-random among short stories, and puts long ones last."""
    return max(sentences, _READABLE_SENTENCES), zlib.crc32(key.encode())
