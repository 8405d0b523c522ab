"""The input of every method: a batch, a model and settings, with what is worked out from them."""

from dataclasses import dataclass
from functools import cached_property

from sdsum_core.batch import Batch
from sdsum_core.model import Model
from sdsum_core.registry import vectors_module
from sdsum_core.selection.budget import Budget, budget_for
from sdsum_core.settings import Settings
from sdsum_core.vectors.space import Vectors


@dataclass(frozen=True)
class Task:
    batch: Batch
    model: Model
    settings: Settings

    @cached_property
    def budget(self) -> Budget:
        return budget_for(self.batch, self.settings.limit)

    @cached_property
    def vectors(self) -> Vectors:
        assert self.settings.vectors, "the registry says that this method takes no vectors"
        return vectors_module(self.settings.vectors).encode(self.batch, self.model)
