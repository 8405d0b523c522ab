"""Extractive summaries of recognised speech, without Beam."""

import importlib
from typing import TYPE_CHECKING, Any

from sdsum_core.errors import ModelError, SdsumError, UsageError

if TYPE_CHECKING:
    from sdsum_core.inputs import Reference, Sentence
    from sdsum_core.model import Model
    from sdsum_core.scoring.texts import rouge, rouge_batch
    from sdsum_core.stories.finder import StoryFinder
    from sdsum_core.stories.segments import Segment
    from sdsum_core.summaries import Summary
    from sdsum_core.summarizer import Summarizer
    from sdsum_core.text.sentences import split_sentences

__all__ = [
    "Model",
    "ModelError",
    "Reference",
    "SdsumError",
    "Segment",
    "Sentence",
    "StoryFinder",
    "Summarizer",
    "Summary",
    "UsageError",
    "rouge",
    "rouge_batch",
    "split_sentences",
]

# Imported on first use, since numba alone would double the time of a run with nothing to do.
_HOMES = {
    "Model": "model",
    "Reference": "inputs",
    "Segment": "stories.segments",
    "Sentence": "inputs",
    "StoryFinder": "stories.finder",
    "Summarizer": "summarizer",
    "Summary": "summaries",
    "rouge": "scoring.texts",
    "rouge_batch": "scoring.texts",
    "split_sentences": "text.sentences",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
