"""Reads a rundown: which story fills which stretch of which recording."""

import datetime
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any, NamedTuple

from sdsum.ingest.kinds import KindColumn
from sdsum.ingest.paths import names
from sdsum.ingest.text import one_line
from sdsum.storage import storage_for
from sdsum.tables import cells
from sdsum.tables.columns import Column
from sdsum.tables.reader import TableError, read_table
from sdsum_core.errors import UsageError

LABELS = ("date", "channel", "programme", "media_uri")  # once for a recording is enough
# A spreadsheet would run a cell that starts so, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[-=+@＝＋－＠]")

_NO_START = -1.0
_SLACK_S = 1.0  # times rounded to seconds can overlap by this much
_COLUMNS = [
    Column("file", cells.text, required=True, aliases=("filename", "transcript", "recording")),
    Column("story", cells.text, aliases=("story_id", "slug")),
    Column("story_id", cells.text),
    Column("start", cells.seconds, required=True, aliases=("start_s", "start_time", "in"), default=_NO_START),
    Column("end", cells.seconds, aliases=("end_s", "end_time", "out")),
    Column("duration", cells.seconds),
    Column("date", cells.date, aliases=("broadcast_date", "air_date")),
    Column("channel", cells.text),
    Column("programme", cells.text, aliases=("program",)),
    Column("media_uri", cells.text),
    Column("kind", cells.text),
    Column("title", cells.text),
    Column("first_words", cells.text),
]


class Slot(NamedTuple):
    """A row of a rundown."""

    line: int
    file: str
    story: str | None  # None to name the story by its start
    story_id: str | None
    start: float
    end: float
    date: datetime.date | None = None
    channel: str | None = None
    programme: str | None = None
    media_uri: str | None = None
    kind: str | None = None
    title: str | None = None
    first_words: str | None = None
    untimed: bool | None = None  # only its first words place it; `start` is as far as the rows above reach

    def __repr__(self) -> str:
        # Stored digests are made from this text, so the fields that format 1 lacked show only when set.
        later = self._fields[self._fields.index("kind") :]
        shown = {name: value for name, value in self._asdict().items() if value or name not in later}
        return f"Slot({', '.join(f'{name}={value!r}' for name, value in shown.items())})"


class Rundown:
    """A rundown's rows by recording. It needs the run's transcripts to tell whether a name is ambiguous."""

    def __init__(self, slots: Sequence[Slot], transcripts: Sequence[str], notes: Sequence[str]) -> None:
        self.rows, self.notes = slots, notes
        by_file = defaultdict(list)
        for slot in slots:
            by_file[names.parts(slot.file)].append(slot)
        self._slots = {file: _sorted_and_closed(listed) for file, listed in by_file.items()}
        # For each file that the rundown names, the transcripts that it could mean, by their folders.
        self._candidates: dict[tuple[str, ...] | None, dict[tuple[str, ...], str]] = defaultdict(dict)
        for path in transcripts:
            self._candidates[self.entry(path)][names.folders(path)] = path
        # By stem, the first row of each file that is none of the transcripts.
        self._unmatched = {
            file[-1]: rows[0] for file, rows in self._slots.items() if file not in self._candidates
        }

    def slots(self, path: str) -> list[Slot]:
        """Return the recording's rows in order of time, without overlaps; none if it is not listed."""
        if (entry := self.entry(path)) is None:
            if near := self._unmatched.get(names.folded_stem(path)):
                raise ValueError(
                    f"line {near.line} of the rundown has its name in another folder, as {near.file}; "
                    "correct or drop the folder there, or ingest this file without --rundown"
                )
            return []
        slots = self._slots[entry]
        if len(candidates := list(self._candidates[entry].values())) > 1:
            raise ValueError(
                f"line {slots[0].line} of the rundown could mean {candidates[0]} or {candidates[1]}; "
                f"write the folder before {slots[0].file}"
            )
        return slots

    def files_other_than(self, recordings: Iterable[str]) -> list[str]:
        """Return the files that the rundown lists, less these recordings."""
        entries = set(map(self.entry, recordings))
        return [slots[0].file for entry, slots in self._slots.items() if entry not in entries]

    def entry(self, path: str) -> tuple[str, ...] | None:
        """Return the name under which the rundown lists this file, if it does."""
        return next((tail for tail in names.tails(path) if tail in self._slots), None)


def read_rundown(path: str, encoding: str, transcripts: Sequence[str]) -> Rundown:
    storage = storage_for(path)
    if not storage.stat(path):
        raise UsageError(f"{path}: there is no such file; check the path after --rundown")
    kinds = KindColumn()
    try:
        with storage.open(path) as stream:
            slots = list(_slots(stream, path, encoding, kinds))
        if not slots:
            raise ValueError("it has a header but no stories")
        return Rundown(slots, transcripts, kinds.notes)
    except TableError as error:
        raise UsageError(str(error)) from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def is_rundown(stream: IO[bytes], path: str, encoding: str) -> bool:
    """Return whether a table has the columns that a rundown needs, and no column of text."""
    needed = [Column(c.name, cells.text, True, c.aliases, "") for c in _COLUMNS if c.required]

    def has(columns: Sequence[Column]) -> bool:
        stream.seek(0)
        try:
            return bool(next(read_table(stream, path, columns, encoding), None))
        except TableError:
            return False

    return has(needed) and not has([Column("text", cells.text, required=True, default="")])


def _slots(stream: IO[bytes], path: str, encoding: str, kinds: KindColumn) -> Iterator[Slot]:
    reached: dict[str, float] = {}
    for line, cells_read in read_table(stream, path, _COLUMNS, encoding, "--rundown-encoding"):
        row = {name: _without_apostrophe(value) for name, value in cells_read.items()}
        if row["start"] == _NO_START:
            if not row["first_words"]:
                raise ValueError(f"line {line} has no start; fill it in, or delete the row")
            row |= {"start": reached.get(row["file"], 0.0), "untimed": True}
        row["title"] = one_line(row["title"])
        row["kind"] = kinds.read(row["kind"], line)
        duration = row.pop("duration")
        if row["end"] is None:
            row["end"] = math.inf if duration is None else row["start"] + duration
        reached[row["file"]] = row["start"] if row["end"] == math.inf else row["end"]
        yield Slot(line, **row)


def _without_apostrophe(value: Any) -> Any:
    return value.removeprefix("'") if isinstance(value, str) and FORMULA.match(value) else value


def _sorted_and_closed(slots: Sequence[Slot]) -> list[Slot]:
    """Return one recording's rows sorted, with open ends closed, and its labels on every row."""
    shared: dict[str, Any] = {}
    for field in LABELS:
        given = {getattr(slot, field) for slot in slots} - {None}
        shared[field] = given.pop() if len(given) == 1 else None
    for slot in slots:
        if slot.end < slot.start:
            raise ValueError(f"line {slot.line}: {slot.story or 'the story'} ends before it starts")
    # A row that was pasted twice counts once; but rows without times may well be alike.
    distinct = {slot if slot.untimed else slot._replace(line=0): slot for slot in reversed(slots)}.values()
    ordered = sorted(distinct, key=lambda slot: (slot.start, slot.end, slot.line))
    closed = []
    for slot, following in itertools.zip_longest(ordered, ordered[1:]):
        end = slot.end
        if following and end > following.start:
            together = following.start == slot.start and not following.first_words
            if together or following.start + _SLACK_S < end < math.inf:
                both = f"{slot.story} and {following.story}" if slot.story and following.story else "stories"
                raise ValueError(
                    f"lines {slot.line} and {following.line}: {both} overlap; end one where the other starts"
                )
            end = following.start
        lacking = {field: value for field, value in shared.items() if getattr(slot, field) is None}
        closed.append(slot._replace(end=end, **lacking))
    return closed
