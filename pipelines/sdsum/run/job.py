"""From what the user typed to a job that any worker can carry out."""

import fcntl
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sdsum.console import note
from sdsum.dataset.layout import Dataset
from sdsum.dataset.row_settings import RowSettings
from sdsum.dataset.stored_settings import Choices, Decision, adopt, decide
from sdsum.input.files import check_sources, list_sources
from sdsum.input.listing import AVRO_AND_TABLES, Scope
from sdsum.input.options import ReadOptions
from sdsum.storage import ConflictError, is_local
from sdsum.storage.local import WORK_FOLDER
from sdsum.storage.models import ModelLocation
from sdsum_core.errors import UsageError


@dataclass(frozen=True)
class Request:
    dataset: Dataset
    inputs: Scope
    selection: ReadOptions
    choices: Choices
    force: bool = False
    prune: bool = False
    dry_run: bool = False

    def decide(self) -> Decision:
        return decide(self.dataset, self.choices, self.force)


@dataclass(frozen=True)
class Job:
    run_id: str
    started_at: datetime
    dataset: Dataset
    inputs: Scope
    references: Scope
    selection: ReadOptions
    recipe: RowSettings
    force: bool
    prune: bool
    dry_run: bool
    arriving: frozenset[str] = frozenset()  # files that are no fault if they end early


def references_of(decision: Decision) -> Scope:
    return Scope.of(decision.memory.references, AVRO_AND_TABLES)


def check(request: Request, may_be_empty: bool = False) -> None:
    """Raise whatever is wrong with the call, before anything is written."""
    root = request.dataset.root
    if is_local(root) and os.path.exists(root) and not os.path.isdir(root):
        raise UsageError(f"{root} is a file; --output is a folder")
    decision = request.decide()
    references = references_of(decision)
    if request.choices.references is None:
        try:
            references.files(may_be_empty)
        except UsageError as error:
            raise UsageError(
                f"{error}. The dataset remembers it for its references: give --references, or --no-references"
            ) from None
    sources = list_sources(request.inputs, references, may_be_empty)
    if inside := next((s.file.path for s in sources if s.file.path.startswith(f"{root}/")), None):
        raise UsageError(f"{inside} is inside --output, where it would trip readers; give another folder")
    known = decision.before.fields.mapped if decision.before else ()
    check_sources(sources, decision.memory.fields, set(request.choices.fields.mapped).difference(known))


def begin(request: Request) -> tuple[Job, ModelLocation]:
    """Have the dataset remember the settings and keep a copy of the model."""
    now = datetime.now(UTC)
    while True:
        decision = request.decide()
        with suppress(ConflictError):
            model = decision.model if request.dry_run else adopt(request.dataset, decision)
            break
    job = Job(
        run_id=f"{now:%Y%m%dT%H%M%S%f}Z-{uuid.uuid4().hex[:6]}",
        started_at=now,
        dataset=request.dataset,
        inputs=request.inputs,
        references=references_of(decision),
        selection=replace(request.selection, fields=decision.memory.fields),
        recipe=decision.memory.recipe,
        force=request.force,
        prune=request.prune,
        dry_run=request.dry_run,
    )
    return job, model


@contextmanager
def turn(request: Request, pause: Callable[[float], None]) -> Iterator[None]:
    """Runs on one local folder take turns. The system frees the lock of a run that dies.

    Elsewhere there is no such lock, and none is needed: each date is written only if it is still as read.
    """
    root = request.dataset.root
    if request.dry_run or not is_local(root):
        yield
        return
    os.makedirs(root, exist_ok=True)
    with open(f"{root}/_run.lock", "ab") as lock:
        if not _took(lock.fileno()):
            note(f"Waiting for another run on {root}")
            while not _took(lock.fileno()):
                pause(0.2)
        shutil.rmtree(f"{root}/{WORK_FOLDER}", ignore_errors=True)  # left by a run that was killed
        yield


def _took(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
