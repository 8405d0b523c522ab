"""Scores the story finder, beside TextTiling, on programmes whose stories are known."""

from collections.abc import Callable
from dataclasses import dataclass

from sdsum_core.evaluation.texttiling import texttiling
from sdsum_core.model import Model
from sdsum_core.stories.finder import StoryFinder
from sdsum_core.stories.habits import PART, Habits
from sdsum_core.stories.programmes import Programme, ProgrammeSample
from sdsum_core.stories.scores import BoundaryScores
from sdsum_core.stories.weights import Weights

TRAINED, BUILTIN, TEXTTILING = "trained", "built-in", "texttiling"


@dataclass(frozen=True)
class BoundaryEvaluation:
    results: dict[str, BoundaryScores]  # by finder; empty if every programme was trained on
    programmes: int  # scored
    strung: int  # of those, the ones whose stories share only a channel and a date
    in_archive: int  # of which those scored may be a sample
    trained_on: int  # left out because the model had learned from them


def evaluate_boundaries(
    sample: ProgrammeSample, model: Model, folds: int | None, report: Callable[[str], None] = lambda _: None
) -> BoundaryEvaluation | None:
    """Return the scores of the built-in finder, of TextTiling, and of the model's or each fold's own finder.

    Return None if the archive has no programmes.
    """
    if not (sampled := sample.programmes()):
        return None
    has_habits = PART in model and not folds
    known = set(model.part(PART, Habits).learned_from.tolist()) if has_habits else set()
    programmes = [programme for programme in sampled if programme.digest not in known]
    finders = {BUILTIN: [StoryFinder()] * len(programmes)}
    if folds:
        finders = {TRAINED: _cross_validated(programmes, folds, report), **finders}
    elif has_habits:
        finders = {TRAINED: [StoryFinder(model)] * len(programmes), **finders}

    results: dict[str, BoundaryScores] = {}
    for number, programme in enumerate(programmes):
        report(f"cutting programme {number + 1:,} of {len(programmes):,}")
        cuts = {name: own[number].cut(programme.recording, programme.units) for name, own in finders.items()}
        cuts[TEXTTILING] = texttiling(programme.units, Weights.builtin().topics)
        for name, cut in cuts.items():
            results[name] = results.get(name, BoundaryScores()) + BoundaryScores.of(programme, cut)
    strung = sum(programme.is_strung for programme in programmes)
    return BoundaryEvaluation(results, len(programmes), strung, sample.found, len(sampled) - len(programmes))


def _cross_validated(
    programmes: list[Programme], folds: int, report: Callable[[str], None]
) -> list[StoryFinder]:
    """Return, for each programme, the finder that training on the other folds gives."""
    from sdsum_core.training.boundaries import learn_habits
    from sdsum_core.training.folds import assign_folds

    fold_of, finders = assign_folds(len(programmes), folds).tolist(), {}
    for fold in sorted(set(fold_of)):
        report(f"fold {fold + 1} of {folds}: learning story boundaries")
        training = learn_habits([p for p, own in zip(programmes, fold_of, strict=True) if own != fold])
        habits = training and training.habits
        finders[fold] = StoryFinder(Model.empty().with_parts({PART: habits}) if habits else None)
    return [finders[fold] for fold in fold_of]
