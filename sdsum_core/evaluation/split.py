"""Divides the stories of an archive into folds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from sdsum_core.arrays import Bools, Ints
from sdsum_core.batch import Batch, in_parts
from sdsum_core.errors import UsageError
from sdsum_core.evaluation.collecting import no_references, with_references
from sdsum_core.inputs import Stories
from sdsum_core.seen import Seen
from sdsum_core.text.segmenting import Segmenter
from sdsum_core.training.folds import assign_folds
from sdsum_core.training.sample import draw
from sdsum_core.training.trainer import LEAST_REFERENCES

_NO_FOLD = -1


@dataclass(frozen=True)
class Split:
    judged: Stories  # all that have references
    fold_of: Ints
    others: Stories  # a sample of the rest, to learn vectors from
    fold_of_others: Ints  # that of a judged story of their group, if there is one
    unreferenced: int
    groups: int | None

    @classmethod
    def of(
        cls, archive: Iterable[Stories], folds: int, group_by: re.Pattern[str] | None, segmenter: Segmenter
    ) -> Self:
        judged, others, archive_size = _gather(archive, segmenter)
        names = _groups(judged, group_by)
        if None in names:
            raise UsageError(
                f"--group-by finds nothing in the id of story {judged.keys[names.index(None)]}; "
                "give a pattern that matches a part of every id"
            )
        groups = dict.fromkeys(names)
        if len(groups) < folds:
            things = "groups of stories" if group_by else "stories with references"
            raise UsageError(f"{folds} folds need as many {things}, not {len(groups)}; give fewer folds")
        assigned = dict(zip(groups, assign_folds(len(groups), folds).tolist(), strict=True))
        fold_of = np.array([assigned[name] for name in names])
        if (fewest := len(judged) - np.bincount(fold_of).max()) < LEAST_REFERENCES:
            raise UsageError(
                f"a fold would learn from the references of only {fewest} of {len(judged):,} stories, and "
                f"needs {LEAST_REFERENCES}; give more references or more folds, or leave out --folds"
            )
        fold_of_others = np.full(len(others), _NO_FOLD)
        if group_by:
            fold_of_others[:] = [assigned.get(name, _NO_FOLD) for name in _groups(others, group_by)]
        unreferenced = archive_size - len(judged)
        return cls(judged, fold_of, others, fold_of_others, unreferenced, len(groups) if group_by else None)

    def inside(self, fold: int) -> Stories:
        return self.judged.take(np.flatnonzero(self.fold_of == fold))

    def outside(self, fold: int) -> Iterator[Stories]:
        yield self.judged.take(np.flatnonzero(self.fold_of != fold))
        yield self.others.take(np.flatnonzero(self.fold_of_others != fold))


def among(seen: Seen, stories: Stories, segmenter: Segmenter) -> Bools:
    """Return, for each story, whether it is one of those seen."""
    return np.concatenate([seen.holds(batch) for batch in _batches(stories, segmenter)])


def _gather(archive: Iterable[Stories], segmenter: Segmenter) -> tuple[Stories, Stories, int]:
    """Return the stories with references, a sample of the others, and the number of all."""
    held: list[Stories] = []

    def passing() -> Iterator[Stories]:
        for stories in archive:
            held.append(with_references(stories))
            yield stories
        if not held:
            raise no_references(0)

    sample = draw(passing())
    judged = Stories.joined(held)
    if not len(judged):
        raise no_references(sample.archive_size)
    others = sample.stories.take(np.flatnonzero([not given for given in sample.stories.references]))
    if len(others):  # a story would be left out of the scores if a model had learned from its repeat
        texts = Seen.of(list(_batches(judged, segmenter)))
        others = others.take(np.flatnonzero(~among(texts, others, segmenter)))
    return judged, others, sample.archive_size


def _batches(stories: Stories, segmenter: Segmenter) -> Iterator[Batch]:
    return (Batch.of(part, segmenter) for _, part in in_parts(stories))


def _groups(stories: Stories, pattern: re.Pattern[str] | None) -> list[str | int | None]:
    """Return what the pattern's first brackets take from each story's id, or else its whole match."""
    if pattern is None:
        return list(range(len(stories)))
    matches = (pattern.search(key.partition("/")[2]) for key in stories.keys)
    return [(found[min(pattern.groups, 1)] or None) if found else None for found in matches]
