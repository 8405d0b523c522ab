"""The bulk format, and a whole dataset as a file of it, for a server that sdsum can't reach."""

from pathlib import Path
from typing import IO, Any

import orjson

from sdsum.console import progress
from sdsum.dataset.layout import Dataset
from sdsum.search.documents import document_id, read_documents, with_terms
from sdsum.search.opensearch.mapping import index_definition
from sdsum.search.syncing import Change
from sdsum_core.errors import UsageError


def bulk_lines(index: str, change: Change) -> bytes:
    """Return a change as lines of JSON, with null for NaN and infinity."""
    target = {"_index": index, "_id": document_id(change.date, change.story_id)}
    if change.document is None:
        return orjson.dumps({"delete": target}) + b"\n"
    return orjson.dumps({"index": target}) + b"\n" + orjson.dumps(change.document) + b"\n"


def write_stories(dataset: Dataset, index: str, stream: IO[Any]) -> int:
    """Write every story in the bulk format, and return their number."""
    identity, tokens = dataset.identity(), dataset.dates()
    stories = 0
    with progress("Writing", len(tokens)) as advance:
        for date, token in tokens.items():
            documents = list(with_terms(read_documents(dataset, identity, date, token), lambda d: d))
            stream.writelines(bulk_lines(index, Change(date, d["story_id"], d)) for d in documents)
            stories += len(documents)
            advance(1)
    return stories


def settings_file(bulk_file: Path) -> Path:
    return bulk_file.resolve().with_suffix(".settings.json")


def settings_json() -> str:
    return orjson.dumps(index_definition()).decode()


def export(dataset: Dataset, index: str, bulk_file: Path) -> int:
    """Write the file, whole or not at all, and the index's settings beside it. Return how many stories."""
    if bulk_file.exists() and not bulk_file.is_file():
        raise UsageError(f"--bulk-file {bulk_file}: name an ordinary file, or - for standard output")
    bulk_file = bulk_file.resolve()
    draft = bulk_file.with_name(f".{bulk_file.name}.draft")
    bulk_file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as stream:
            stories = write_stories(dataset, index, stream)
        settings_file(bulk_file).write_text(settings_json(), "utf-8")
        draft.replace(bulk_file)
    finally:
        draft.unlink(missing_ok=True)
    return stories
