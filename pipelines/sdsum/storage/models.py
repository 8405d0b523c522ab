"""Finding and loading the model that `--model` names: a folder on any file system, or the built-in one."""

import os
import tempfile
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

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

if TYPE_CHECKING:
    from sdsum_core.model import Model

BUILTIN = "builtin"
_LOADING = threading.Lock()


@dataclass(frozen=True)
class ModelLocation:
    """A model's folder and manifest. It is small enough to be a side input, unlike the model's arrays."""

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
        """Return the model, which is loaded once in each process however many threads ask."""
        with _LOADING:
            return _load(self.folder, self.manifest.model_id)


def load_model(folder: str | os.PathLike[str] | None) -> Model:
    """Return the model in this folder, or the built-in one for None or `builtin`."""
    return ModelLocation.find(folder).load()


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
