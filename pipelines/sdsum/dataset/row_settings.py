"""The model and settings that make a row, and how a worker gets the model."""

import json
import os
import tempfile
import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sdsum.storage import absolute, is_local, storage_for
from sdsum_core.errors import ModelError, UsageError
from sdsum_core.manifest import (
    BUILTIN_FOLDER,
    MANIFEST_FILE,
    MODEL_FILES,
    Manifest,
    damaged,
    parse_manifest,
    read_manifest,
)
from sdsum_core.settings import Limit, Settings

if TYPE_CHECKING:
    from sdsum_core.model import Model

BUILTIN = "builtin"
_LOADING = threading.Lock()


@dataclass(frozen=True)
class RowSettings:
    model_id: str
    settings: Settings
    transcripts: bool = False

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        limit = Limit.from_json(fields["limit"])
        return cls(
            fields["model_id"],
            Settings(fields["method"], fields["vectors"], limit, fields["rouge_unit"]),
            fields.get("transcripts", False),
        )

    def to_json(self) -> dict[str, Any]:
        settings = self.settings
        return {
            "model_id": self.model_id,
            "method": settings.method,
            "vectors": settings.vectors,
            "limit": settings.limit.to_json(),
            "rouge_unit": settings.rouge_unit,
        } | (
            {"transcripts": True} if self.transcripts else {}
        )  # left out as in format 1, whose receipts hash this

    @cached_property
    def text(self) -> str:
        return json.dumps(self.to_json())

    @property
    def timed_only(self) -> bool:
        return self.settings.limit.max_seconds is not None

    def __str__(self) -> str:
        settings = self.settings
        return f"{settings.label}, {settings.limit}, ROUGE by {settings.rouge_unit}, model {self.model_id}"


@dataclass(frozen=True)
class ModelLocation:
    """The pipeline's side input: small, unlike the arrays that it vouches for."""

    manifest: Manifest
    folder: str

    @classmethod
    def find(cls, folder: str | os.PathLike[str] | None) -> Self:
        if folder is None or (folder == BUILTIN and not os.path.exists(folder)):
            return cls(read_manifest(BUILTIN_FOLDER), BUILTIN)  # wherever a worker has it installed
        path = absolute(folder)
        if is_local(path):
            return cls(read_manifest(path), path)
        return cls(parse_manifest(_content(path, MANIFEST_FILE), f"{path}/{MANIFEST_FILE}"), path)

    def content(self, name: str) -> bytes:
        return _content(self.folder, name)

    def load(self) -> Model:
        """Once in each process, however many threads ask."""
        with _LOADING:
            return _load(self.folder, self.manifest.model_id)


def _content(folder: str, name: str) -> bytes:
    path = f"{BUILTIN_FOLDER if folder == BUILTIN else folder}/{name}"
    content, _ = storage_for(path).read(path)
    if content is None:
        raise UsageError(f"{folder} is not a model: it has no {name}; make one with `sdsum train`")
    return content


@lru_cache(maxsize=2)
def _load(folder: str, model_id: str) -> Model:
    from sdsum_core.model import Model

    if is_local(folder):
        model = Model.builtin() if folder == BUILTIN else Model.load(folder)
    else:
        with tempfile.TemporaryDirectory(prefix="sdsum-model-") as copy:  # mapped files outlive their names
            for name in MODEL_FILES:
                Path(copy, name).write_bytes(_content(folder, name))
            try:
                model = Model.load(copy)
            except ModelError as error:
                raise ModelError(str(error).replace(copy, folder)) from None
    if model.id != model_id:
        raise damaged(folder, f"it holds model {model.id}, but the run began with {model_id}")
    return model
