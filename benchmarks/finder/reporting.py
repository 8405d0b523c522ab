"""Prints how well programmes were cut."""

from collections.abc import Iterable

from sdsum_core.stories.programmes import Programme
from sdsum_core.stories.scores import BoundaryScores
from sdsum_core.stories.segments import Segment


def print_scores(label: str, cuts: Iterable[tuple[Programme, list[Segment]]]) -> None:
    s = sum((BoundaryScores.of(*cut) for cut in cuts), BoundaryScores())
    kinds = f"  other marked {s.other_marked / s.other:.3f}" if s.other else ""
    print(
        f"{label:34}F1 {s.f1:.3f}  P {s.precision:.3f}  R {s.recall:.3f}  Pk {s.pk:.3f}"
        f"  WD {s.window_diff:.3f}  news mismarked {s.news_mismarked / s.news:.3f}{kinds}",
        flush=True,
    )
