"""A model: named parts, each a dataclass of arrays and plain values, stored as JSON and safetensors."""

import dataclasses
import hashlib
import json
import os
import tempfile
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sdsum_core.errors import UsageError
from sdsum_core.manifest import (
    ARRAYS_FILE,
    BUILTIN_FOLDER,
    MANIFEST_FILE,
    MODEL_FILES,
    Manifest,
    damaged,
    read_manifest,
)
from sdsum_core.settings import Limit, RougeUnit, Settings

if TYPE_CHECKING:
    from sdsum_core.text.segmenting import Segmenter

_DTYPES = {"I8": "i1", "U8": "u1", "U16": "<u2", "I32": "<i4", "U32": "<u4", "I64": "<i8", "U64": "<u8"}
_DTYPES |= {"F16": "<f2", "F32": "<f4", "F64": "<f8", "BOOL": "?"}


class Model:
    """What training learnt. A model never changes: `with_parts` and `with_default` return a new one."""

    def __init__(self, manifest: Manifest, arrays: Mapping[str, NDArray[Any]], folder: Path | None = None):
        self._manifest, self._arrays, self.folder = manifest, arrays, folder
        self._built: dict[str, Any] = {}

    @staticmethod
    def empty() -> Model:
        return Model(Manifest("lead", "tfidf", {}, ""), {})

    @staticmethod
    def of(model: Model | str | os.PathLike[str] | None) -> Model:
        """Return this model, or the one in this folder, or for None the built-in one."""
        if model is None:
            return Model.builtin()
        return model if isinstance(model, Model) else Model.load(model)

    @staticmethod
    def load(folder: str | os.PathLike[str]) -> Model:
        manifest, path = read_manifest(folder), Path(folder, ARRAYS_FILE)
        if not path.is_file() or not path.stat().st_size:
            raise damaged(path, "it is missing or empty")
        # Copy-on-write, since numba would compile every loop again for read-only arrays.
        content = np.asarray(np.memmap(path, np.uint8, mode="c"))
        if hashlib.sha256(content.data).hexdigest() != manifest.arrays_sha256:
            raise damaged(path, f"it does not match the hash in {MANIFEST_FILE}")
        return Model(manifest, _mapped_arrays(content), Path(folder))

    @staticmethod
    @cache
    def builtin() -> Model:
        return Model.load(BUILTIN_FOLDER)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._manifest, self._arrays, self.folder)

    def __contains__(self, name: str) -> bool:
        return name in self._manifest.parts

    @cached_property
    def id(self) -> str:
        return (self._manifest if self.folder else self._serialised()[0]).model_id

    @cached_property
    def segmenter(self) -> Segmenter:
        from sdsum_core.text.segmenting import Segmenter  # it loads numba, which ingest does without

        format_1: dict[str, Any] = {"folding": 1}  # whose models name none
        return Segmenter(**format_1 | self._manifest.parts["segmenter"])

    def settings(
        self,
        method: str | None = None,
        vectors: str | None = None,
        limit: Limit | None = None,
        rouge_unit: RougeUnit | None = None,
    ) -> Settings:
        return self._manifest.settings(method, vectors, limit, rouge_unit)

    def part[Part](self, name: str, kind: type[Part]) -> Part:
        """Return the part of this name, built as the dataclass `kind`."""
        if name not in self._built:
            self._built[name] = _assembled(kind, name, self._manifest.parts[name], self._arrays)
        return self._built[name]

    def with_parts(self, parts: Mapping[str, Any]) -> Model:
        arrays = {path: array for path, array in self._arrays.items() if path.split("/")[0] not in parts}
        values = {name: _taken_apart(part, name, arrays) for name, part in parts.items()}
        return Model(dataclasses.replace(self._manifest, parts=self._manifest.parts | values), arrays)

    def with_default(self, method: str, vectors: str) -> Model:
        manifest = dataclasses.replace(self._manifest, default_method=method, default_vectors=vectors)
        return Model(manifest, self._arrays)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to a folder. An earlier model there is replaced only once both files are whole."""
        check_destination(folder)
        manifest, arrays = self._serialised()
        Path(folder).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as staging:
            Path(staging, ARRAYS_FILE).write_bytes(arrays)
            Path(staging, MANIFEST_FILE).write_text(manifest.to_json(), encoding="utf-8")
            for name in (ARRAYS_FILE, MANIFEST_FILE):
                os.replace(Path(staging, name), Path(folder, name))

    def _serialised(self) -> tuple[Manifest, bytes]:
        import safetensors.numpy

        arrays = safetensors.numpy.save(dict(self._arrays))
        return dataclasses.replace(self._manifest, arrays_sha256=hashlib.sha256(arrays).hexdigest()), arrays


def check_destination(folder: str | os.PathLike[str]) -> None:
    """Refuse to write a model among other files, or over a `model.json` that is not ours."""
    path = Path(folder)
    if path.exists() and not path.is_dir():
        raise UsageError(f"{folder} is a file; a model is a folder")
    names = {entry.name for entry in path.glob("[!.]*")}
    if names and not names.issuperset(MODEL_FILES) and names != {ARRAYS_FILE}:
        raise UsageError(f"{folder} holds other files than a model's; give a new or empty folder")


def _taken_apart(part: Any, path: str, arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Return the part's plain values, and add its arrays to `arrays`."""
    values = {}
    for field in dataclasses.fields(part):
        value, inner = getattr(part, field.name), f"{path}/{field.name}"
        if isinstance(value, np.ndarray):
            arrays[inner] = np.ascontiguousarray(value)
        else:
            values[field.name] = (
                _taken_apart(value, inner, arrays) if dataclasses.is_dataclass(value) else value
            )
    return values


def _assembled(kind: Any, path: str, values: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Any:
    fields = dict(values)
    for field in dataclasses.fields(kind):
        if (inner := f"{path}/{field.name}") in arrays:
            fields[field.name] = arrays[inner]
        elif dataclasses.is_dataclass(field.type):
            fields[field.name] = _assembled(field.type, inner, values[field.name], arrays)
    return kind(**fields)


def _mapped_arrays(content: NDArray[np.uint8]) -> dict[str, NDArray[Any]]:
    """Return views of a safetensors file's arrays. The library would copy them into every worker."""
    body = 8 + int(content[:8].view("<u8")[0])
    arrays = {}
    for name, entry in json.loads(content[8:body].tobytes()).items():
        begin, end = entry["data_offsets"]
        arrays[name] = (
            content[body + begin : body + end].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        )
    return arrays
