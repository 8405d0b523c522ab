"""Trained rankers in a model, each with the evidence that it was trained on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sdsum_core.features.evidence import Evidence, Reading
from sdsum_core.model import Model
from sdsum_core.registry import method_module
from sdsum_core.selection.budget import Selection
from sdsum_core.selection.task import Task


class Trained(NamedTuple):
    ranker: Any  # the `Ranker` of its method's module
    evidence: Evidence


@dataclass(frozen=True)
class EvidenceParts:
    of_method: dict[str, str]


def trained_in(model: Model, method: str) -> Trained:
    name = model.part("rankers", EvidenceParts).of_method[method]
    return Trained(model.part(method, method_module(method).Ranker), model.part(name, Evidence))


def with_trained(model: Model, rankers: Mapping[str, Trained]) -> Model:
    """Evidence that several rankers share is stored once."""
    distinct = {id(trained.evidence): trained.evidence for trained in rankers.values()}
    names = {identity: f"evidence-{number}" for number, identity in enumerate(distinct, 1)}
    parts: dict[str, Any] = {method: trained.ranker for method, trained in rankers.items()}
    parts["rankers"] = EvidenceParts({method: names[id(t.evidence)] for method, t in rankers.items()})
    return model.with_parts(parts | {names[identity]: evidence for identity, evidence in distinct.items()})


def select(task: Task) -> Selection:
    ranker, evidence = trained_in(task.model, task.settings.method)
    return ranker.choose(Reading(task.batch, evidence), task.budget)
