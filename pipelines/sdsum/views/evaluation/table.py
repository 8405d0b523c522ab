"""An evaluation for a terminal of 80 columns."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from sdsum.views.evaluation import wording
from sdsum.views.evaluation.problems import InputProblems
from sdsum_core.evaluation.boundaries import BoundaryEvaluation
from sdsum_core.evaluation.results import METRICS, Evaluation, Result

WIDTH = 80
_COLUMNS = (7, 6, 6, 7, 7, 18, 9)  # and 20 for the longest label
Style = Literal["plain", "strong", "faint"]


class Line(NamedTuple):
    text: str
    style: Style = "plain"


def table_lines(
    evaluation: Evaluation | None, problems: InputProblems, boundaries: BoundaryEvaluation | None = None
) -> Iterator[Line]:
    if evaluation:
        yield from _summary_lines(evaluation, problems)
    if evaluation and boundaries:
        yield Line("")
    if boundaries:
        yield from _boundary_lines(boundaries)
    if not evaluation:
        yield from _wrapped(wording.problem_notes(problems))


def _boundary_lines(boundaries: BoundaryEvaluation) -> Iterator[Line]:
    if boundaries.results:
        yield from _wrapped([wording.boundary_setup(boundaries)])
        yield Line("")
        yield Line(_boundary_row("finder", wording.BOUNDARY_HEADINGS), "faint")
        for rank, (name, scores) in enumerate(boundaries.results.items()):
            yield Line(_boundary_row(name, wording.boundary_cells(scores)), "plain" if rank else "strong")
        yield Line("")
    yield from _wrapped(wording.boundary_notes(boundaries))


def _boundary_row(label: str, cells: Iterable[str]) -> str:
    return f"{label:20}" + "".join(f"{cell:>12}" for cell in cells)


def _summary_lines(evaluation: Evaluation, problems: InputProblems) -> Iterator[Line]:
    yield from _wrapped([f"Mean F1 of {wording.setup(evaluation)}"])
    yield Line("")
    headings = [
        "R-1",
        "R-2",
        "R-L",
        "R-Lsum",
        wording.length_heading(evaluation),
        "R-2 over lead",
        "ms/story",
    ]
    yield Line(_row("method", headings), "faint")
    for result in (evaluation.oracle, *evaluation.ranking):
        is_default = result.label == evaluation.default
        row = _row(result.label + "*" * is_default, _cells(evaluation, result))
        yield Line(row, "strong" if is_default else "plain")
    yield Line("")
    yield from _wrapped([" ".join(wording.verdict(evaluation)), *wording.notes(evaluation, problems)])
    marked = "* is the default. " if evaluation.default in evaluation.results else ""
    yield Line(f"{marked}± is a paired 95% interval. ms is CPU time in the method.", "faint")
    yield Line(evaluation.signature, "faint")


def _cells(evaluation: Evaluation, result: Result) -> list[str]:
    return [
        *(f"{result.mean(metric):.3f}" for metric in METRICS),
        wording.length(evaluation, result),
        "" if result is evaluation.lead else wording.interval(result.gain_over(evaluation.lead)),
        wording.milliseconds(evaluation, result),
    ]


def _row(label: str, cells: list[str]) -> str:
    figures = "".join(f" {cell}".rjust(width) for cell, width in zip(cells, _COLUMNS, strict=True))
    return label.ljust(WIDTH - sum(_COLUMNS)) + figures


def _wrapped(paragraphs: Iterable[str]) -> Iterator[Line]:
    for paragraph in paragraphs:
        yield from map(Line, textwrap.wrap(paragraph, WIDTH, break_on_hyphens=False, break_long_words=False))
