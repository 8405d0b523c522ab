"""An evaluation as one web page."""

from typing import NamedTuple

from sdsum.views.evaluation import wording
from sdsum.views.evaluation.advice import advice
from sdsum.views.evaluation.charts import Axis, Record
from sdsum.views.evaluation.problems import InputProblems
from sdsum.views.pages import template
from sdsum_core.evaluation.boundaries import BoundaryEvaluation
from sdsum_core.evaluation.results import Evaluation, Result
from sdsum_core.scoring.comparison import Gain

SHOWN_SENTENCES = 1000
_LEAST_MILLISECONDS = 0.001


class Row(NamedTuple):
    result: Result
    gain: Gain  # over lead
    standing: str  # above, below or level, as far as the interval shows
    record: Record


def as_page(
    evaluation: Evaluation | None, problems: InputProblems, boundaries: BoundaryEvaluation | None = None
) -> str:
    """Return the page for an evaluation of summaries, of story boundaries, or of both."""
    if evaluation is None:
        return template("boundaries_only.html").render(
            boundaries=boundaries, problems=problems, wording=wording
        )
    rows = [_row(result, evaluation.lead) for result in (evaluation.oracle, *evaluation.ranking)]
    rivals = [row for row in rows[1:] if row.result is not evaluation.lead]
    gains = (row.gain.mean + side * row.gain.margin for row in rivals for side in (-1, 1))
    times = map(evaluation.milliseconds, evaluation.results.values())
    return template("evaluation.html").render(
        evaluation=evaluation,
        boundaries=boundaries,
        problems=problems,
        wording=wording,
        advice=advice(evaluation),
        rows=rows,
        rivals=rivals,
        featured=evaluation.results.get(evaluation.default, (rivals or rows)[0].result),
        score_axis=Axis.linear(row.result.mean() for row in rows),
        gain_axis=Axis.linear([*gains, *(row.gain.mean for row in rivals)]),
        time_axis=Axis.logarithmic(times, _LEAST_MILLISECONDS),
        share_axis=Axis([0, 0.25, 0.5, 0.75, 1]),
        shown_sentences=SHOWN_SENTENCES,
    )


def _row(result: Result, lead: Result) -> Row:
    gain = result.gain_over(lead)
    standing = "above" if gain.is_shown else "below" if lead.gain_over(result).is_shown else "level"
    return Row(result, gain, standing, Record.of(result, lead))
