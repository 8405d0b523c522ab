"""A bulletin's running order: which story fills which stretch of which recording."""

import datetime
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sdsum.ingest import names
from sdsum.storage import storage_for
from sdsum.tables import cells
from sdsum.tables.reader import Column, TableError, read_table
from sdsum_core.errors import UsageError

_COLUMNS = [
    Column("file", cells.text, required=True, aliases=("filename", "transcript", "recording")),
    Column("story", cells.text, required=True, aliases=("story_id", "slug")),
    Column("story_id", cells.text),
    Column("start", cells.seconds, required=True, aliases=("start_s", "start_time", "in")),
    Column("end", cells.seconds, aliases=("end_s", "end_time", "out")),
    Column("duration", cells.seconds),
    Column("date", cells.date, aliases=("broadcast_date", "air_date")),
    Column("channel", cells.text),
    Column("programme", cells.text, aliases=("program",)),
    Column("media_uri", cells.text),
]
_SLACK_S = 1.0  # times rounded to seconds can overlap by this much


class Slot(NamedTuple):
    line: int
    file: str
    story: str
    story_id: str | None
    start: float
    end: float
    date: datetime.date | None
    channel: str | None
    programme: str | None
    media_uri: str | None


class Rundown:
    def __init__(self, slots: Sequence[Slot], transcripts: Sequence[str]) -> None:
        by_file = defaultdict(list)
        for slot in slots:
            by_file[names.parts(slot.file)].append(slot)
        self._orders = {file: _in_order(listed) for file, listed in by_file.items()}
        self._unused = set(self._orders)
        self._claims: dict[tuple[str, ...] | None, dict[tuple[str, ...], str]] = defaultdict(dict)
        for path in transcripts:
            self._claims[self._entry(path)][names.parts(path)[:-1]] = path
        self._unclaimed = {
            file[-1]: order[0] for file, order in self._orders.items() if file not in self._claims
        }

    def slots(self, path: str) -> list[Slot]:
        """The recording's stories in order of time, without overlaps; none if it is not listed."""
        if (entry := self._entry(path)) is None:
            if near := self._unclaimed.get(names.parts(path)[-1]):
                raise ValueError(
                    f"line {near.line} of the rundown has its name in another folder, as {near.file}; "
                    "correct or drop the folder there, or ingest this file without --rundown"
                )
            return []
        self._unused.discard(entry)
        order = self._orders[entry]
        if len(rivals := list(self._claims[entry].values())) > 1:
            raise ValueError(
                f"line {order[0].line} of the rundown could mean {rivals[0]} or {rivals[1]}; "
                f"write the folder before {order[0].file}"
            )
        return order

    def unused(self) -> list[str]:
        return [order[0].file for entry, order in self._orders.items() if entry in self._unused]

    def _entry(self, path: str) -> tuple[str, ...] | None:
        return next((tail for tail in names.tails(path) if tail in self._orders), None)


def read_rundown(path: str, encoding: str, transcripts: Sequence[str]) -> Rundown:
    storage = storage_for(path)
    if not storage.stat(path):
        raise UsageError(f"{path}: there is no such file; check the path after --rundown")
    try:
        with storage.open(path) as stream:
            slots = []
            for line, row in read_table(stream, path, _COLUMNS, encoding, "--rundown-encoding"):
                duration = row.pop("duration")
                if row["end"] is None:
                    row["end"] = math.inf if duration is None else row["start"] + duration
                slots.append(Slot(line, **row))
        if not slots:
            raise ValueError("it has a header but no stories")
        return Rundown(slots, transcripts)
    except TableError as error:
        raise UsageError(str(error)) from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _in_order(slots: list[Slot]) -> list[Slot]:
    """Sorted, with open ends closed, and with what is written once for a recording on all of its rows."""
    shared: dict[str, Any] = {}
    for field in ("date", "channel", "programme", "media_uri"):
        given = {getattr(slot, field) for slot in slots} - {None}
        shared[field] = given.pop() if len(given) == 1 else None
    for slot in slots:
        if slot.end < slot.start:
            raise ValueError(f"line {slot.line}: {slot.story} ends before it starts")
    # A row that was pasted twice counts once.
    distinct = {slot._replace(line=0): slot for slot in reversed(slots)}.values()
    ordered = sorted(distinct, key=lambda slot: (slot.start, slot.end, slot.line))
    closed = []
    for slot, following in itertools.zip_longest(ordered, ordered[1:]):
        end = slot.end
        if following and end > following.start:
            if following.start == slot.start or following.start + _SLACK_S < end < math.inf:
                raise ValueError(
                    f"lines {slot.line} and {following.line}: {slot.story} and {following.story} overlap; "
                    "end one where the other starts"
                )
            end = following.start
        lacking = {field: value for field, value in shared.items() if getattr(slot, field) is None}
        closed.append(slot._replace(end=end, **lacking))
    return closed
