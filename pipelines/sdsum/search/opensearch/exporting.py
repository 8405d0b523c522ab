"""The bulk format, and a whole dataset as a file of it, for a server that sdsum can't reach."""

import datetime
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson

from sdsum.console import progress
from sdsum.dataset.layout import Dataset
from sdsum.search.documents import Source, document_id, documents_of, read_rows, stamp, story_terms
from sdsum.search.opensearch.mapping import index_definition
from sdsum.search.syncing import DateChange
from sdsum_core.errors import UsageError


class Action(NamedTuple):
    """The adding or deleting of one story."""

    date: datetime.date
    story_id: str
    is_deletion: bool
    lines: bytes  # of JSON, with null for NaN and infinity


def actions(index: str, change: DateChange) -> Iterator[Action]:
    def action(verb: str, story_id: str, *body: object) -> Action:
        target = {verb: {"_index": index, "_id": document_id(change.date, story_id)}}
        lines = b"".join(orjson.dumps(line) + b"\n" for line in (target, *body))
        return Action(change.date, story_id, verb == "delete", lines)

    documents = documents_of(repeat(change.date), change.rows)
    for document, terms in zip(documents, story_terms(change.rows), strict=True):
        bookkeeping = change.source._asdict() | {"terms": terms._asdict()}
        yield action("index", document["story_id"], document | bookkeeping)
    for story_id in change.deleted:
        yield action("delete", story_id)


def write_stories(dataset: Dataset, index: str, stream: IO[Any]) -> int:
    """Write every story in the bulk format, and return their number."""
    identity, tokens = dataset.identity(), dataset.dates()
    stories = 0
    with progress("Writing", len(tokens)) as advance:
        for date, token in tokens.items():
            rows = read_rows(dataset, date)
            change = DateChange(date, Source(identity, stamp(token, len(rows))), rows, [])
            stream.writelines(action.lines for action in actions(index, change))
            stories += len(rows)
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
