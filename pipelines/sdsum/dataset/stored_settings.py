"""What a dataset remembers, in `_dataset.json` and `_models/`, so that options can be left out."""

import json
import uuid
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sdsum.dataset import DESCRIPTION
from sdsum.dataset.layout import FORMAT, Dataset
from sdsum.dataset.row_settings import RowSettings
from sdsum.input.options import Fields
from sdsum.storage.models import ModelLocation
from sdsum_core.errors import ModelError, SdsumError, UsageError
from sdsum_core.manifest import MODEL_FILES
from sdsum_core.registry import METHODS, check_name
from sdsum_core.settings import Limit, RougeUnit


class Choices(NamedTuple):
    """The options of one call; None where one was left out."""

    model: str | None = None
    method: str | None = None
    vectors: str | None = None
    limit: Limit | None = None
    rouge_unit: RougeUnit | None = None
    references: tuple[str, ...] | None = None
    fields: Fields = Fields()
    transcripts: bool | None = None


@dataclass(frozen=True)
class StoredSettings:
    identity: str
    recipe: RowSettings
    references: tuple[str, ...]
    fields: Fields

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "id": self.identity,
            "settings": self.recipe.to_json(),
            "references": list(self.references),
            "fields": [str(mapped) for mapped in self.fields.mapped],
            "timezone": self.fields.timezone,
        }


@dataclass(frozen=True)
class Decision:
    """What a run goes by, and what it takes for the dataset to remember it."""

    memory: StoredSettings
    model: ModelLocation
    before: StoredSettings | None
    version: str | None


def decide(dataset: Dataset, choices: Choices, force: bool) -> Decision:
    """Fill in what was left out. This writes nothing."""
    description, version = dataset.description()
    old = _remembered(dataset, description) if description else None
    if old and choices.model is None:
        model = _own_model(dataset, old.recipe.model_id)
    else:
        model = ModelLocation.find(choices.model)
        model.load()  # refuses a damaged one
    before = old.recipe.settings if old else choices
    method = check_name("method", choices.method or before.method or model.manifest.default_method, METHODS)
    settings = model.manifest.settings(
        method,
        choices.vectors or (before.vectors if METHODS[method].takes_vectors else None),
        choices.limit or before.limit,
        choices.rouge_unit or before.rouge_unit,
    )
    fields = old.fields if old else Fields()
    transcripts = bool(old and old.recipe.transcripts) if choices.transcripts is None else choices.transcripts
    memory = StoredSettings(
        old.identity if old else uuid.uuid4().hex,
        RowSettings(model.manifest.model_id, settings, transcripts),
        choices.references if choices.references is not None else old.references if old else (),
        Fields(choices.fields.mapped or fields.mapped, choices.fields.timezone or fields.timezone),
    )
    if old and not force:
        remedy = "leave the option out, give another --output, or add --force to adopt it"
        if memory.recipe != replace(old.recipe, transcripts=transcripts):
            raise UsageError(f"{dataset.root} was made with {old.recipe}, not {memory.recipe}; {remedy}")
        if fields.timezone not in (None, memory.fields.timezone):
            raise UsageError(f"{dataset.root} was dated by --timezone {fields.timezone}; {remedy}")
    return Decision(memory, model, old, version)


def adopt(dataset: Dataset, decision: Decision) -> ModelLocation:
    """Returns the dataset's own copy of the model. Raises ConflictError if another run adopted meanwhile."""
    model, storage = decision.model, dataset.storage
    copy = ModelLocation(model.manifest, _model_folder(dataset, model.manifest.model_id))
    if model.folder != copy.folder:
        for name in reversed(MODEL_FILES):
            if storage.read(f"{copy.folder}/{name}")[0] != (content := model.content(name)):
                storage.write(f"{copy.folder}/{name}", content)
    if decision.memory != decision.before:
        content = json.dumps(decision.memory.to_json(), indent=2).encode() + b"\n"
        storage.write(dataset.path(DESCRIPTION), content, replacing=decision.version)
    return copy


def _model_folder(dataset: Dataset, model_id: str) -> str:
    return dataset.path(f"_models/{model_id}")


def _own_model(dataset: Dataset, model_id: str) -> ModelLocation:
    folder = _model_folder(dataset, model_id)
    try:
        return ModelLocation.find(folder)
    except UsageError:
        raise ModelError(
            f"{folder}: the dataset's model is missing; give --model DIR, or --model builtin"
        ) from None


def _remembered(dataset: Dataset, description: dict[str, Any]) -> StoredSettings:
    try:
        fields = Fields.parse(description["fields"], description["timezone"])
        return StoredSettings(
            description["id"],
            RowSettings.from_json(description["settings"]),
            tuple(description["references"]),
            fields,
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise SdsumError(
            f"{dataset.path(DESCRIPTION)}: damaged ({error!r}); restore it from a backup"
        ) from error
