"""What a dataset remembers, in `_dataset.json` and `_models/`, so that options can be left out."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sdsum.dataset import DESCRIPTION
from sdsum.dataset.layout import FORMAT, Dataset
from sdsum.dataset.row_settings import RowSettings
from sdsum.input.listing import AVRO_AND_TABLES, Scope
from sdsum.input.options import Fields
from sdsum.storage import retrying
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
    references: tuple[str, ...] = ()
    forget_references: bool = False
    fields: Fields = Fields()
    transcripts: bool | None = None

    @property
    def name_a_setting(self) -> bool:
        named = (self.model, self.method, self.vectors, self.limit, self.rouge_unit, self.fields.timezone)
        return any(named) or self.transcripts is not None


class Pending(NamedTuple):
    """Work that a change of settings has left. It is stored, so that it outlives a run that is killed."""

    migration: str | None = None  # while files of format 1 may be left: the `keys` of their rows
    transcripts: bool = False  # whether transcripts that were turned off may be left
    old_rows: bool = False  # whether rows on other settings may be left


@dataclass(frozen=True)
class StoredSettings:
    identity: str
    rows: RowSettings
    references: tuple[str, ...]
    fields: Fields
    pending: Pending = field(default_factory=Pending)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "id": self.identity,
            "settings": self.rows.to_json(),
            "references": list(self.references),
            "fields": [str(mapped) for mapped in self.fields.mapped],
            "timezone": self.fields.timezone,
            "pending": self.pending._asdict(),
        }


@dataclass(frozen=True)
class Decision:
    """The settings and model that a run goes by, and the stored settings that they replace."""

    settings: StoredSettings
    model: ModelLocation
    before: StoredSettings | None
    version: str | None

    @property
    def changes_settings(self) -> bool:
        old, new = self.before, self.settings
        return old is not None and (
            (old.rows, old.fields) != (new.rows, new.fields) or bool(old.references and not new.references)
        )


def read_settings(dataset: Dataset) -> tuple[StoredSettings | None, str | None]:
    """Return what the dataset remembers, and the version of its file."""
    description, version = dataset.description()
    if description is None:
        return None, None
    try:
        fields = Fields.parse(description["fields"], description["timezone"])
        rows = replace(RowSettings.from_json(description["settings"]), keys=fields.keys)
        is_format_1 = description["format"] == 1
        pending = (
            Pending(fields.keys, old_rows=True) if is_format_1 else Pending(**description.get("pending", {}))
        )
        references = tuple(description["references"])
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        path = dataset.path(DESCRIPTION)
        raise SdsumError(f"{path}: damaged ({error!r}); restore it from a backup") from error
    return StoredSettings(description["id"], rows, references, fields, pending), version


def decide(dataset: Dataset, choices: Choices, force: bool) -> Decision:
    """Return the settings for a call, with what it left out filled in. This writes nothing."""
    old, version = read_settings(dataset)
    if old and choices.model is None:
        model = own_model(dataset, old.rows.model_id)
    else:
        model = ModelLocation.find(choices.model)
        model.load()  # refuses a damaged one
    before = old.rows.settings if old else choices
    method = check_name("method", choices.method or before.method or model.manifest.default_method, METHODS)
    settings = model.manifest.settings(
        method,
        choices.vectors or (before.vectors if METHODS[method].takes_vectors else None),
        choices.limit or before.limit,
        choices.rouge_unit or before.rouge_unit,
    )
    known = old.fields if old else Fields()
    fields = Fields(choices.fields.mapped or known.mapped, choices.fields.timezone or known.timezone)
    transcripts = bool(old and old.rows.transcripts) if choices.transcripts is None else choices.transcripts
    rows = RowSettings(model.manifest.model_id, settings, transcripts, fields.keys)
    references = _references(old.references if old else (), choices)
    if not old:
        # A folder that has lost its description may hold rows of any format and settings.
        pending = Pending(fields.keys, not transcripts, True) if dataset.dates() else Pending()
        return Decision(
            StoredSettings(uuid.uuid4().hex, rows, references, fields, pending), model, None, None
        )
    remedy = "leave the option out, give another --output, or add --force to adopt it"
    if not force and (rows.model_id, settings) != (old.rows.model_id, old.rows.settings):
        raise UsageError(f"{dataset.root} was made with {old.rows}, not {rows}; {remedy}")
    if not force and known.timezone not in (None, fields.timezone):
        raise UsageError(f"{dataset.root} was dated by --timezone {known.timezone}; {remedy}")
    pending = old.pending._replace(
        transcripts=not transcripts and (old.rows.transcripts or old.pending.transcripts),
        old_rows=old.pending.old_rows or rows != old.rows,
    )
    return Decision(StoredSettings(old.identity, rows, references, fields, pending), model, old, version)


def _references(remembered: tuple[str, ...], choices: Choices) -> tuple[str, ...]:
    """Return the remembered places with the new ones. Naming new ones forgets those that are gone."""
    if choices.forget_references:
        remembered = ()
    elif choices.references:
        remembered = tuple(path for path in remembered if Scope.of([path], AVRO_AND_TABLES).files(True))
    return tuple(dict.fromkeys([*remembered, *choices.references]))


def adopt(dataset: Dataset, decision: Decision) -> ModelLocation:
    """Store the settings and a copy of the model, and return that copy.

    Raise ConflictError if another run stored its settings meanwhile.
    """
    model, storage = decision.model, dataset.storage
    copy = ModelLocation(model.manifest, _model_folder(dataset, model.manifest.model_id))
    if model.folder != copy.folder:
        for name in reversed(MODEL_FILES):
            if storage.read(f"{copy.folder}/{name}")[0] != (content := model.content(name)):
                storage.write(f"{copy.folder}/{name}", content)
    if decision.settings != decision.before:
        write_settings(dataset, decision.settings, decision.version)
    return copy


def update_pending(dataset: Dataset, change: Callable[[StoredSettings], Pending]) -> None:
    """Store what `change` makes of the pending work. The description is then of format 2."""

    def attempt() -> None:
        stored, version = read_settings(dataset)
        if stored:
            write_settings(dataset, replace(stored, pending=change(stored)), version)

    retrying(attempt)


def own_model(dataset: Dataset, model_id: str) -> ModelLocation:
    """Return the dataset's copy of a model."""
    folder = _model_folder(dataset, model_id)
    try:
        return ModelLocation.find(folder)
    except UsageError:
        raise ModelError(
            f"{folder}: the dataset's model is missing; give --model DIR, or --model builtin"
        ) from None


def _model_folder(dataset: Dataset, model_id: str) -> str:
    return dataset.path(f"_models/{model_id}")


def write_settings(dataset: Dataset, settings: StoredSettings, version: str | None) -> None:
    content = json.dumps(settings.to_json(), indent=2).encode() + b"\n"
    dataset.storage.write(dataset.path(DESCRIPTION), content, replacing=version)
