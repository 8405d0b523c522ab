"""From what the user typed to a job that any worker can carry out."""

import os
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sdsum.console import note
from sdsum.dataset.layout import Dataset
from sdsum.dataset.row_settings import RowSettings
from sdsum.dataset.stored_settings import Choices, Decision, adopt, decide
from sdsum.input.files import Source, check_sources, list_sources
from sdsum.input.listing import AVRO_AND_TABLES, Scope
from sdsum.input.options import ReadOptions
from sdsum.storage import is_local, retrying
from sdsum.storage.models import ModelLocation
from sdsum_core.errors import UsageError


@dataclass(frozen=True)
class Request:
    """A call of `sdsum summarize`, as it was typed."""

    dataset: Dataset
    inputs: Scope
    options: ReadOptions
    choices: Choices
    force: bool = False
    prune: bool = False
    dry_run: bool = False

    def decide(self) -> Decision:
        return decide(self.dataset, self.choices, self.force)


@dataclass(frozen=True)
class Job:
    """A request, with what it left out filled in from the dataset."""

    run_id: str
    started_at: datetime
    dataset: Dataset
    inputs: Scope
    references: Scope
    options: ReadOptions
    settings: RowSettings
    choices: Choices
    force: bool
    accepts_parts: bool  # whether `force` was given for that, and not to change a setting
    prune: bool
    dry_run: bool
    at_rest: tuple[Source, ...] | None = None  # the files to read, if a watch has listed them
    arriving: frozenset[str] = frozenset()  # files that are no fault if they end early

    @property
    def keeps_scores(self) -> bool:
        """Whether a story keeps its ROUGE scores when its date's references are gone."""
        return bool(self.references.places) and not (self.force or self.choices.forget_references)


def references_of(decision: Decision) -> Scope:
    return Scope.of(decision.settings.references, AVRO_AND_TABLES)


def check(request: Request, may_be_empty: bool = False) -> None:
    """Raise whatever is wrong with the call, before anything is written."""
    root, choices = request.dataset.root, request.choices
    if is_local(root) and os.path.exists(root) and not os.path.isdir(root):
        raise UsageError(f"{root} is a file; --output is a folder")
    decision = request.decide()
    references, before = references_of(decision), decision.before
    if not choices.references:
        try:
            references.files(may_be_empty)
        except UsageError as error:
            raise UsageError(
                f"{error}. The dataset remembers it for its references: give --references, or --no-references"
            ) from None
    sources = list_sources(request.inputs, references, may_be_empty)
    if inside := next((s.file.path for s in sources if s.file.path.startswith(f"{root}/")), None):
        raise UsageError(f"{inside} is inside --output, where it would trip readers; give another folder")
    new_fields = set(choices.fields.mapped).difference(before.fields.mapped if before else ())
    check_sources(sources, decision.settings.fields, new_fields)
    if before and not choices.forget_references:
        for path in sorted(set(before.references).difference(decision.settings.references)):
            note(f"The references in {path} are gone, so the dataset forgets that place.")


def begin(request: Request) -> tuple[Job, ModelLocation]:
    """Return the job and its model, once the dataset remembers the settings and has a copy of the model."""

    def adopted() -> tuple[Decision, ModelLocation]:
        decision = request.decide()
        return decision, decision.model if request.dry_run else adopt(request.dataset, decision)

    now = datetime.now(UTC)
    decision, model = retrying(adopted)
    job = Job(
        run_id=f"{now:%Y%m%dT%H%M%S%f}Z-{uuid.uuid4().hex[:6]}",
        started_at=now,
        dataset=request.dataset,
        inputs=request.inputs,
        references=references_of(decision),
        options=replace(request.options, fields=decision.settings.fields),
        settings=decision.settings.rows,
        choices=request.choices,
        force=request.force,
        accepts_parts=request.force and not decision.changes_settings,
        prune=request.prune,
        dry_run=request.dry_run,
    )
    return job, model
