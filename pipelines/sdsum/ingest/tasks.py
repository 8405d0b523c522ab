"""What a worker is given to do for one file, and what it hands back."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sdsum.ingest.records import Packed
from sdsum.storage import File

FILE_ID = "\0"  # stands for the file's id in a story's, until storing the file chooses one


class Task(NamedTuple):
    file: File
    source: str  # its path with links resolved
    digest: str  # of its content
    is_table: bool
    left_rundown: bool = False  # its rows were deleted from the rundown that it was ingested with
    keep_cut_of: Sequence[str] = ()  # Avro files of this very content, whose cut stays
    better_format: Sequence[str] = ()  # Avro files made from a transcript of this stem in this folder


class Part(NamedTuple):
    """The records of one recording on one date."""

    recording: str
    date: datetime.date | None  # None where neither the rundown nor the rows give one
    records: Packed
    audio_address: str | None = None


@dataclass
class Converted:
    recordings: Sequence[str]  # the names that the rundown and the audio were searched for
    parts: list[Part] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    confidence: dict[str, float] = field(default_factory=dict)  # the finder's, by story id
