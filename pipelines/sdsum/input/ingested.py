"""The note in an Avro header by which `ingest` tells `summarize` that stories are retired.

A file with this note holds all the stories of its transcript on one date. So a row that was made from the
file, and whose story is no longer in it, is retired. `ingest` therefore empties a file rather than delete it.
"""

import datetime
import json
from typing import NamedTuple, Self

from sdsum.input.faults import BadFileError

HEADER_KEY = "sdsum.contents"


class FileContents(NamedTuple):
    date: datetime.date
    records: int  # how many the file has, so that one cut short between two blocks retires nothing
    recording: bool  # whether all its times are on one clock: true of a transcript, false of a table
    formerly: tuple[str, ...] = ()  # "DATE/NAME.avro" of every file that held this recording before

    def to_header(self) -> dict[str, str]:
        """Return the entry for the Avro file's metadata."""
        return {HEADER_KEY: json.dumps(self._asdict() | {"date": str(self.date)})}

    @classmethod
    def parse(cls, entry: str | bytes) -> Self:
        """Return the note, given what the Avro file's metadata has under `HEADER_KEY`."""
        try:
            fields = json.loads(entry)
            return cls(
                datetime.date.fromisoformat(fields["date"]),
                int(fields["records"]),
                bool(fields["recording"]),
                tuple(map(str, fields["formerly"])),
            )
        except (ValueError, KeyError, TypeError) as error:
            raise BadFileError(f"its header's {HEADER_KEY} is damaged ({error}); ingest it again") from None
