"""Stories with references, split into folds for validation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Floats, Ints
from sdsum_core.batch import Batch, in_parts
from sdsum_core.inputs import Stories
from sdsum_core.ranking.labels import LabelledBatch
from sdsum_core.text.segmenting import Segmenter

_FOLDS = 5
_PLENTY = 2500  # stories: with this many, one fold is enough to judge by
_PLENTY_SENTENCES = 60_000  # as much text as that many news reports, in longer stories


def assign_folds(stories: int, folds: int) -> Ints:
    """Return each story's fold. Neighbours stay together, since they often cover the same event."""
    runs = folds * (5 if stories >= _PLENTY else 1)
    return np.arange(stories) * min(runs, stories) // max(1, stories) % folds


@dataclass(frozen=True)
class Folds:
    parts: list[LabelledBatch]
    fold_of: list[int]  # for each part
    judged: list[int]  # the folds whose stories are scored

    @classmethod
    def of(cls, stories: Stories, segmenter: Segmenter) -> Self:
        assigned, parts, fold_of = assign_folds(len(stories), _FOLDS), [], []
        for fold in np.unique(assigned).tolist():
            for _, part in in_parts(stories.take(np.flatnonzero(assigned == fold))):
                parts.append(LabelledBatch.of(Batch.of(part, segmenter), segmenter))
                fold_of.append(fold)
        return cls(parts, fold_of, [_FOLDS - 1] if len(stories) >= _PLENTY else sorted(set(fold_of)))

    @property
    def is_plenty(self) -> bool:
        """Whether there are enough stories to train rankers without starting from earlier ones."""
        stories, sentences = np.sum([(len(part.batch), len(part.batch.story)) for part in self.parts], 0)
        return bool(stories >= _PLENTY or sentences >= _PLENTY_SENTENCES)

    def inside(self, fold: int) -> list[LabelledBatch]:
        return [part for part, own in zip(self.parts, self.fold_of, strict=True) if own == fold]

    def outside(self, fold: int) -> list[LabelledBatch]:
        return [part for part, own in zip(self.parts, self.fold_of, strict=True) if own != fold]

    def score(self, choose: Callable[[LabelledBatch], Bools]) -> Floats:
        """Return the ROUGE of each story of the judged folds, with the sentences that `choose` gives."""
        return np.concatenate([p.scorer.score(choose(p)) for fold in self.judged for p in self.inside(fold)])
