"""Finding what to show: the dates, their rows, and their transcripts."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from sdsum.dataset.layout import Dataset
from sdsum.dataset.schema import SCHEMA
from sdsum.input.faults import Reject
from sdsum.input.options import Fields, ReadOptions
from sdsum.views.stories import ShownStory

ENOUGH_STORIES = 20
_ALL_BUT_TRANSCRIPT = [name for name in SCHEMA.names if name != "transcript"]

type Transcripts = Mapping[str, Sequence[Mapping[str, Any]]]  # sentences by story id


def dates_with(dataset: Dataset, dates: Iterable[datetime.date], story_id: str) -> Iterator[datetime.date]:
    return (date for date in dates if story_id in _story_ids(dataset, date))


def latest(dataset: Dataset, dates: Sequence[datetime.date]) -> Sequence[datetime.date]:
    """Return as many of the last dates as it takes to show `ENOUGH_STORIES`."""
    stories = 0
    for taken, date in enumerate(reversed(dates), 1):
        stories += len(_story_ids(dataset, date))
        if stories >= ENOUGH_STORIES:
            return dates[-taken:]
    return dates


def stories_of(
    dataset: Dataset, date: datetime.date, with_transcripts: bool, from_input: Transcripts | None = None
) -> list[ShownStory]:
    """Return a date's stories; none if it is not published."""
    table = dataset.rows(date, None if with_transcripts else _ALL_BUT_TRANSCRIPT)
    return [
        ShownStory(
            {"broadcast_date": date, **row},
            None if from_input is None else from_input.get(row["story_id"], ()),
        )
        for row in (table.to_pylist() if table else ())
    ]


def story_of(dataset: Dataset, date: datetime.date, story_id: str) -> ShownStory | None:
    """Return one story with its transcript; None if the date doesn't have it."""
    table = dataset.rows(date)
    if table is None or story_id not in (ids := table["story_id"].to_pylist()):
        return None
    return ShownStory({"broadcast_date": date, **table.slice(ids.index(story_id), 1).to_pylist()[0]})


def read_transcripts(
    dataset: Dataset,
    inputs: Sequence[str],
    date: datetime.date,
    selection: ReadOptions,
    set_aside: Callable[[Reject], object],
) -> Transcripts:
    """Return one date's sentences in the input, by story id."""
    from sdsum.input.archive import read_stories  # slow to import, and seldom needed

    transcripts = {}
    that_day = replace(selection, since=date, until=date, fields=_fields(dataset, selection.fields))
    for stories in read_stories(inputs, options=that_day, set_aside=set_aside):
        columns = stories.indexes.tolist(), stories.texts, stories.start_s.tolist(), stories.speakers
        sentences = [
            {"sentence_index": index, "text": text, "start_s": start_s, "speaker": speaker}
            for index, text, start_s, speaker in zip(*columns, strict=True)
        ]
        for key, (begin, end) in zip(stories.keys, pairwise(stories.starts.tolist()), strict=True):
            transcripts[key.partition("/")[2]] = sentences[begin:end]
    return transcripts


def _fields(dataset: Dataset, given: Fields) -> Fields:
    """Return the given field names and time zone, or else those that the dataset remembers for sentences."""
    from sdsum.input.records import SENTENCES

    description = dataset.description()[0] or {}
    known = Fields.parse(description.get("fields", ()), description.get("timezone"))
    mapped = tuple(field for field in known.mapped if field.name in SENTENCES.schema.names)
    return Fields(given.mapped or mapped, given.timezone or known.timezone)


def _story_ids(dataset: Dataset, date: datetime.date) -> list[str]:
    table = dataset.rows(date, ["story_id"])
    return table["story_id"].to_pylist() if table else []
