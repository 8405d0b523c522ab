"""A catalogue of the stories in a broadcast archive, made on Apache Beam."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sdsum.pipeline.summarize_stories import SummarizeStories
    from sdsum.pipeline.write_dataset import WriteDataset

__all__ = ["SummarizeStories", "WriteDataset"]

# Imported on first use: Beam takes a second, which `sdsum --help` cannot spare.
_MODULES = {"SummarizeStories": "summarize_stories", "WriteDataset": "write_dataset"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"sdsum.pipeline.{_MODULES[name]}"), name)
