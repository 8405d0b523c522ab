"""Putting trained rankers into a model, and running the ones that it holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sdsum_core.features.batch_features import BatchFeatures
from sdsum_core.features.tables import FeatureTables
from sdsum_core.model import Model
from sdsum_core.registry import method_module
from sdsum_core.selection.budget import Selection
from sdsum_core.selection.task import Task


class Trained(NamedTuple):
    ranker: Any  # the `Ranker` of its method's module
    tables: FeatureTables


@dataclass(frozen=True)
class TableNames:
    of_method: dict[str, str]  # the name of the part that holds each method's `FeatureTables`


def trained_in(model: Model, method: str) -> Trained:
    name = model.part("rankers", TableNames).of_method[method]
    return Trained(model.part(method, method_module(method).Ranker), model.part(name, FeatureTables))


def with_trained(model: Model, rankers: Mapping[str, Trained]) -> Model:
    """Return the model with these rankers added. Tables that several of them share are stored once."""
    distinct = {id(trained.tables): trained.tables for trained in rankers.values()}
    names = {identity: f"evidence-{number}" for number, identity in enumerate(distinct, 1)}
    parts: dict[str, Any] = {method: trained.ranker for method, trained in rankers.items()}
    parts["rankers"] = TableNames({method: names[id(t.tables)] for method, t in rankers.items()})
    return model.with_parts(parts | {names[identity]: tables for identity, tables in distinct.items()})


def select(task: Task) -> Selection:
    ranker, tables = trained_in(task.model, task.settings.method)
    return ranker.choose(BatchFeatures(task.batch, tables), task.budget)
