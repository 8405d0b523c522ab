"""A few stories to read beside the figures. They are drawn by lot, never for their scores."""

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
class Specimen:
    story: Stories  # of one story, as it was given
    chosen: dict[str, list[int]]  # by label: places in `story.texts`
    rouge_2: dict[str, float]


def redrawn(
    held: Sequence[Specimen],
    stories: Stories,
    batch: Batch,
    chosen: Mapping[str, Bools],
    rouge_2: Mapping[str, Floats],
) -> list[Specimen]:
    """The winners among those held and these stories, which `batch` was made of."""

    def specimen(story: int) -> Specimen:
        own = slice(*batch.starts[story : story + 2])
        places = batch.source_rows[own] - stories.starts[story]
        return Specimen(
            stories.take([story]),
            {label: places[marks[own]].tolist() for label, marks in chosen.items()},
            {label: float(scores[story]) for label, scores in rouge_2.items()},
        )

    tickets = list(map(_ticket, stories.keys, np.diff(stories.starts).tolist(), strict=False))
    entered = map(specimen, sorted(range(len(stories)), key=tickets.__getitem__)[:KEPT])
    return sorted([*held, *entered], key=lambda s: _ticket(s.story.keys[0], len(s.story.texts)))[:KEPT]


def _ticket(key: str, sentences: int) -> tuple[int, int]:
    """Long stories come last, the longest at the very end."""
    return max(sentences, _READABLE_SENTENCES), zlib.crc32(key.encode())
