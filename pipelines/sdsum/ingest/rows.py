"""Sentences that are already formed: a table with the schema's field names."""

import datetime
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from sdsum.ingest.audio.files import Audio
from sdsum.ingest.kinds import KindColumn
from sdsum.ingest.options import Options
from sdsum.ingest.records import BATCH_RECORDS, Packed, Record, sentence_of
from sdsum.ingest.tasks import Converted, Part, Task
from sdsum.ingest.text import one_line
from sdsum.storage import storage_for
from sdsum.tables import cells
from sdsum.tables.columns import Column
from sdsum.tables.reader import read_table


def _count(bits: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if not 0 <= (count := cells.integer(value)) < 1 << bits:
            raise ValueError(f"is not between 0 and {(1 << bits) - 1:,}")
        return count

    return parse


def _milliseconds(value: object) -> float:
    return cells.number(value) / 1000


def _time_columns(*headings: str) -> list[Column]:
    """Return the columns for a start or an end, in seconds and in milliseconds. The first heading is ours."""

    def aliases(*endings: str) -> tuple[str, ...]:
        return tuple(f"{heading}_{ending}" for heading in headings for ending in endings)

    in_seconds = aliases("s", "", "time", "sec", "secs", "seconds", "time_s", "offset")
    return [
        Column(f"{headings[0]}_s", cells.seconds, aliases=in_seconds),
        Column(f"{headings[0]}_ms", _milliseconds, aliases=aliases("ms", "time_ms", "millis")),
    ]


_COLUMNS = [
    Column("story_id", cells.text, required=True),
    Column("text", cells.text, required=True, default=""),
    Column("broadcast_date", cells.date, aliases=("date", "air_date")),
    Column("sentence_index", _count(31)),
    Column("revision", _count(63), default=0),
    Column("language", cells.text),
    Column("channel", cells.text),
    Column("programme", cells.text, aliases=("program",)),
    Column("media_uri", cells.text, aliases=("media_url",)),
    *_time_columns("start", "begin", "tc_in"),
    *_time_columns("end", "stop", "tc_out"),
    Column("speaker", cells.text, aliases=("speaker_id", "spk")),
    Column("confidence", cells.fraction),
    Column("features", cells.named_numbers),
    Column("kind", cells.text),
    Column("title", cells.text),
]
_SLOWEST_S = 20  # for one character; only milliseconds that are taken for seconds come to more


def convert_table(task: Task, options: Options) -> Converted:
    """Return the table's records, or raise ValueError or TableError with the reason why it is set aside."""
    path = task.file.path
    if options.slots(path):
        raise ValueError("its rows already have a story_id; take it out of the rundown")
    converted = Converted([path])
    by_date: dict[datetime.date | None, Packed] = defaultdict(Packed)
    with storage_for(path).open(path) as stream:
        records = _records(stream, path, options.encoding, converted.notes)
        if options.audio:
            converted.recordings = _add_acoustics(measured := list(records), path, options.audio)
            records = iter(measured)
        for batch in itertools.batched(records, BATCH_RECORDS, strict=False):
            dated = defaultdict(list)
            for record in batch:
                dated[record["broadcast_date"]].append(record)
            for date, some in dated.items():
                by_date[date].extend(some)
    converted.parts = [Part(path, date, packed) for date, packed in by_date.items()]
    return converted


def _records(stream: IO[bytes], path: str, encoding: str, notes: list[str]) -> Iterator[Record]:
    """Yield a table's records, and add to `notes` which columns were not read.

    Rows without a `sentence_index` are numbered in their order.
    """
    kinds, unread = KindColumn(), set[str]()
    counts: Counter[tuple[datetime.date, str, int]] = Counter()
    filled: dict[str, bool] = {}
    timed = too_slow = 0
    for line, record in read_table(stream, path, _COLUMNS, encoding, "--encoding", unread):
        for name in ("broadcast_date", "sentence_index"):
            if filled.setdefault(name, record[name] is not None) != (record[name] is not None):
                raise ValueError(
                    f"line {line}: only some rows have a {name}; give it on all of them, or on none"
                )
        if record["sentence_index"] is None:
            story = record["broadcast_date"], record["story_id"], record["revision"]
            record["sentence_index"] = counts[story]
            counts[story] += 1
        for in_ms, in_s in (("start_ms", "start_s"), ("end_ms", "end_s")):
            if (converted := record.pop(in_ms)) is not None and record[in_s] is None:
                record[in_s] = converted
        if record["text"] and record["start_s"] is not None and record["end_s"] is not None:
            timed += 1
            too_slow += record["end_s"] - record["start_s"] > _SLOWEST_S * len(record["text"])
        record["title"] = one_line(record["title"])
        record["kind"] = kinds.read(record["kind"], line)
        yield record
    if not filled:
        raise ValueError("it has a header but no rows")
    if too_slow > timed / 2:
        raise ValueError("its times are too long for seconds; head milliseconds start_ms and end_ms")
    notes += kinds.notes
    if unread:
        headings = ", ".join(sorted(unread))[:200]
        notes.append(f"these columns are not sentence fields, and are not read: {headings}")


def _add_acoustics(records: Sequence[Record], path: str, audio: Audio) -> list[str]:
    """Measure each story in the audio that its `media_uri`, or else the table, names. Return those names."""
    recordings: dict[str, dict[tuple[datetime.date, str], list[Record]]] = defaultdict(dict)
    for record in sorted(records, key=lambda record: record["sentence_index"]):
        name = record["media_uri"] if audio.matches(record["media_uri"] or "/") else path
        recordings[name].setdefault((record["broadcast_date"], record["story_id"]), []).append(record)
    for name, stories in recordings.items():
        _, measure = audio.measured(name)
        for rows in stories.values():
            for row, sentence in zip(rows, measure(list(map(sentence_of, rows))), strict=True):
                row["features"] = sentence.features
    return list(recordings)
