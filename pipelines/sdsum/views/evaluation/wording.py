"""The words and figures that the table and the page have in common."""

import math
from collections import Counter
from collections.abc import Iterator

from sdsum.console import counted
from sdsum.views.evaluation.problems import InputProblems
from sdsum_core.evaluation.boundaries import TEXTTILING, BoundaryEvaluation
from sdsum_core.evaluation.results import Evaluation, Result
from sdsum_core.scoring.comparison import Gain
from sdsum_core.stories.scores import BoundaryScores
from sdsum_core.stories.segments import TOLERANCE_S

# By kind of limit: the length that it bounds, that length's heading, and its format.
_LENGTHS = {
    "ratio": ("ratio", "length", ".1%"),
    "max_sentences": ("sentences", "sent.", ".2f"),
    "max_chars": ("chars", "chars", ".0f"),
    "max_seconds": ("seconds", "sec.", ".1f"),
}
_NAMED = 5
BOUNDARY_HEADINGS = ("F1", "precision", "recall", "Pk", "WindowDiff")


def stories(count: int) -> str:
    return counted(count, "story", "stories")


def setup(evaluation: Evaluation) -> str:
    folds, models = evaluation.folds, f"model {evaluation.model_id}"
    if folds:
        groups = f" of {folds.groups:,} groups" if folds.groups else ""
        models = f"cross-validated in {len(folds.defaults)} folds{groups}"
    return f"{stories(evaluation.stories)}, {evaluation.limit}, {models}"


def length_heading(evaluation: Evaluation) -> str:
    return _LENGTHS[evaluation.limit.main][1]


def length(evaluation: Evaluation, result: Result) -> str:
    name, _, form = _LENGTHS[evaluation.limit.main]
    return format(result.length[name], form)


def interval(gain: Gain) -> str:
    return f"{gain.mean:+z.3f} ± {f'{gain.margin:.3f}' if math.isfinite(gain.margin) else '?':5}"


def milliseconds(evaluation: Evaluation, result: Result) -> str:
    each = evaluation.milliseconds(result)
    return "<0.01" if each < 0.01 else f"{each:.{0 if each >= 100 else 1 if each >= 10 else 2}f}"


def clearly_above(evaluation: Evaluation, other: Result) -> list[Result]:
    """Return the methods whose gain over this one is more than chance, best first."""
    return [result for result in evaluation.ranking if result.gain_over(other).is_shown]


def verdict(evaluation: Evaluation) -> Iterator[str]:
    """Yield sentences that say which method is best, and how sure that is."""
    best, *others = evaluation.ranking
    if not others:
        return
    ahead = clearly_above(evaluation, evaluation.lead)
    if not ahead:
        yield "No method is clearly better than lead."
        return
    if ahead[0] is not best:
        yield f"The best is {best.label}, but not clearly better than lead; {ahead[0].label} is."
        return
    gap = evaluation.gap_closed(best)
    yield f"The best is {best.label}" + (f", {gap:.0%} of the way from lead to the oracle." if gap else ".")
    if close := [other.label for other in others if not best.gain_over(other).is_shown]:
        more = f" and {len(close) - _NAMED} more" if len(close) > _NAMED else ""
        yield f"Not clearly behind it: {', '.join(close[:_NAMED])}{more}."


def notes(evaluation: Evaluation, problems: InputProblems) -> Iterator[str]:
    """Yield sentences on what was left out of the figures, and on how the folds were trained."""
    folds = evaluation.folds
    if folds and evaluation.default in evaluation.results:
        chosen = (f"{label} in {count}" for label, count in Counter(folds.defaults).most_common())
        yield f"The default is each fold's own: {', '.join(chosen)}."
    if folds and folds.base_had_seen:
        yield (
            f"The built-in model was trained on {folds.base_had_seen:,} of these stories, "
            "so the folds started from nothing, not from it."
        )
    if evaluation.trained_on:
        why = "with a copy in another fold" if folds else "that the model was trained on"
        yield f"Left out: {stories(evaluation.trained_on)} {why}."
    if evaluation.unreferenced:
        yield f"Not scored: {stories(evaluation.unreferenced)} without a reference."
    yield from problem_notes(problems)


def problem_notes(problems: InputProblems) -> Iterator[str]:
    if problems.unmatched:
        example = problems.unmatched_examples[0]
        yield f"No story for {counted(problems.unmatched, 'reference')}, such as {example}."
    if problems.stories_set_aside:
        yield f"Set aside: {stories(problems.stories_set_aside)}."
    if problems.files_set_aside:
        yield f"Set aside, in whole or in part: {counted(problems.files_set_aside, 'file')}."


def boundary_setup(boundaries: BoundaryEvaluation) -> str:
    return f"Story boundaries in {counted(boundaries.programmes, 'programme')}, cut again by each finder"


def boundary_cells(scores: BoundaryScores) -> list[str]:
    """Return the figures under `BOUNDARY_HEADINGS`."""
    figures = scores.f1, scores.precision, scores.recall, scores.pk, scores.window_diff
    return [f"{figure:.3f}" for figure in figures]


def boundary_notes(boundaries: BoundaryEvaluation) -> Iterator[str]:
    """Yield sentences on the measures, on how kinds were marked, and on which programmes were scored."""
    if boundaries.results:
        name, scores = next(iter(boundaries.results.items()))
        yield (
            f"F1, precision and recall count a boundary as found within {TOLERANCE_S} seconds "
            "of the input's own. Pk and WindowDiff are error rates, which count near misses too: "
            f"lower is better. {TEXTTILING} is a standard method, for comparison."
        )
        if scores.other and scores.news:
            yield (
                f"The {name} finder marked {scores.other_marked / scores.other:.0%} of what is not news, "
                f"and wrongly {scores.news_mismarked / scores.news:.1%} of the news."
            )
    if (sampled := boundaries.programmes + boundaries.trained_on) < boundaries.in_archive:
        yield f"These are from a sample of {sampled:,} of the input's {boundaries.in_archive:,} programmes."
    if boundaries.strung:
        yield f"Joined from a channel's stories of one date: {counted(boundaries.strung, 'programme')}."
    if boundaries.trained_on:
        yield f"Left out: {counted(boundaries.trained_on, 'programme')} that the model was trained on."
