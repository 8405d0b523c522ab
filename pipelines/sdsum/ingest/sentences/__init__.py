"""From a recording's spans to its sentences."""

from sdsum.ingest.sentences.speech import Speech

__all__ = ["Speech"]
