"""Sentences that are already formed: CSV or JSON Lines with the schema's field names."""

import datetime
from collections import Counter
from collections.abc import Callable, Iterator
from typing import IO

from sdsum.ingest.stories import Record
from sdsum.tables import cells
from sdsum.tables.reader import Column, read_table


def _count(bits: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if not 0 <= (count := cells.integer(value)) < 1 << bits:
            raise ValueError(f"is not between 0 and {(1 << bits) - 1:,}")
        return count

    return parse


_COLUMNS = [
    Column("story_id", cells.text, required=True),
    Column("text", cells.text, required=True, default=""),
    Column("broadcast_date", cells.date, aliases=("date",)),
    Column("sentence_index", _count(31)),
    Column("revision", _count(63), default=0),
    Column("language", cells.text),
    Column("channel", cells.text),
    Column("programme", cells.text, aliases=("program",)),
    Column("media_uri", cells.text),
    Column("start_s", cells.seconds),
    Column("end_s", cells.seconds),
    Column("speaker", cells.text),
    Column("confidence", cells.fraction),
    Column("features", cells.named_numbers),
]


def read_rows(
    stream: IO[bytes], path: str, encoding: str, date: Callable[[], datetime.date]
) -> Iterator[Record]:
    """Rows without a `sentence_index` are numbered in their order; `date` serves a table that has none."""
    counts: Counter[tuple[datetime.date, str, int]] = Counter()
    filled: dict[str, bool] = {}
    for line, record in read_table(stream, path, _COLUMNS, encoding, "--encoding"):
        for name in ("broadcast_date", "sentence_index"):
            if filled.setdefault(name, record[name] is not None) != (record[name] is not None):
                raise ValueError(
                    f"line {line}: only some rows have a {name}; give it on all of them, or on none"
                )
        record["broadcast_date"] = record["broadcast_date"] or date()
        if record["sentence_index"] is None:
            story = record["broadcast_date"], record["story_id"], record["revision"]
            record["sentence_index"] = counts[story]
            counts[story] += 1
        yield record
    if not filled:
        raise ValueError("it has a header but no rows")
