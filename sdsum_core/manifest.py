"""A model's small JSON file: what the model holds, and the hash that its arrays must have."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sdsum_core.errors import ModelError, UsageError
from sdsum_core.registry import METHODS, VECTORS, check_name, check_takes_vectors
from sdsum_core.settings import DEFAULT_LIMIT, Limit, RougeUnit, Settings

FORMAT_VERSION = 2  # 2: the segmenter names its folding
MANIFEST_FILE, ARRAYS_FILE = MODEL_FILES = ("model.json", "arrays.safetensors")
BUILTIN_FOLDER = Path(__file__).parent / "builtin"


@dataclass(frozen=True)
class Manifest:
    default_method: str
    default_vectors: str
    parts: dict[str, dict[str, Any]]  # the fields of each learned part, less its arrays
    arrays_sha256: str

    @cached_property
    def model_id(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]

    def to_json(self) -> str:
        fields = {"format_version": FORMAT_VERSION, "model_id": self.model_id, **asdict(self)}
        return json.dumps(fields, indent=1, ensure_ascii=False) + "\n"

    def settings(
        self,
        method: str | None = None,
        vectors: str | None = None,
        limit: Limit | None = None,
        rouge_unit: RougeUnit | None = None,
    ) -> Settings:
        """Return these choices, with the model's own defaults for those left out."""
        method = check_name("method", method or self.default_method, METHODS)
        if vectors:
            check_takes_vectors(method, check_name("vectoriser", vectors, VECTORS))
        vectors = check_name("vectoriser", vectors or self.default_vectors, VECTORS)
        if rouge_unit not in (None, "char", "word"):
            raise UsageError(f"there is no ROUGE unit {rouge_unit!r}; choose char or word")
        if METHODS[method].trained and method not in self.parts:
            raise UsageError(f"the model has no {method} ranker; train one with --rankers {method}")
        if METHODS[method].takes_vectors and vectors not in self.parts:
            option = "--word-vectors FILE" if vectors == "imported" else f"--vectors {vectors}"
            raise UsageError(f"the model has no {vectors} vectors; train one with {option}")
        taken = vectors if METHODS[method].takes_vectors else None
        return Settings(method, taken, limit or DEFAULT_LIMIT, rouge_unit or "char")


def read_manifest(folder: str | os.PathLike[str]) -> Manifest:
    path = Path(folder, MANIFEST_FILE)
    if not path.is_file():
        raise UsageError(f"{folder} is not a model: it has no {MANIFEST_FILE}; make one with `sdsum train`")
    return parse_manifest(path.read_bytes(), str(path))


def parse_manifest(content: bytes, name: str) -> Manifest:
    try:
        fields = json.loads(content)
        version, model_id = fields.pop("format_version"), fields.pop("model_id")
        if version > FORMAT_VERSION:
            raise ModelError(f"{name} has format {version}, from a later sdsum; upgrade to use it")
        manifest = Manifest(**fields)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(name, f"it is not a model's JSON ({error})") from None
    if manifest.model_id != model_id:
        raise damaged(name, "its content does not match its model_id")
    return manifest


def damaged(name: object, cause: str) -> ModelError:
    return ModelError(f"{name} is damaged: {cause}; restore the model or train it again")
