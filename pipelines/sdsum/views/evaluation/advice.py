"""Which method to use, in the plain words that the evaluation page opens with."""

from typing import NamedTuple

from sdsum.views.evaluation.wording import clearly_above
from sdsum_core.evaluation.results import Evaluation, Result

_LEAD_IS = "taking each story's first sentences"


class Advice(NamedTuple):
    action: str
    reason: str
    options: str | None = None  # for `summarize`, if it takes any


def advice(evaluation: Evaluation) -> Advice:
    """Advise the best method that clearly beats lead, but leave the default only for a clear reason."""
    lead, default = evaluation.lead, evaluation.results.get(evaluation.default)
    if len(evaluation.ranking) == 1:
        return Advice("Compare more methods.", f"Only lead was run, which is {_LEAD_IS}.")
    ahead = clearly_above(evaluation, lead)
    if default is not None and not clearly_above(evaluation, default):
        if any(result is default for result in ahead):
            return _keep(evaluation, f"It is clearly better than {_LEAD_IS}, and no method clearly beats it.")
        if not ahead:
            return _keep(evaluation, f"On these stories no method is clearly better than {_LEAD_IS}.")
    if not ahead:
        return _use(evaluation, lead, f"No method here is clearly better than {_LEAD_IS}.")
    reason = f"Of the methods that are clearly better than {_LEAD_IS}, it comes closest to your references."
    return _keep(evaluation, reason) if ahead[0] is default else _use(evaluation, ahead[0], reason)


def _keep(evaluation: Evaluation, reason: str) -> Advice:
    if evaluation.folds:
        return Advice("Use the default method of a model trained on these stories.", reason)
    return Advice(f"Use {evaluation.default}, the default method.", reason)


def _use(evaluation: Evaluation, result: Result, reason: str) -> Advice:
    method, _, vectors = result.label.partition(":")
    trained = (
        ", with a model trained on these stories"
        if evaluation.folds and result is not evaluation.lead
        else ""
    )
    options = f"--method {method}" + (f" --vectors {vectors}" if vectors else "")
    return Advice(f"Use {result.label}{trained}.", reason, options)
