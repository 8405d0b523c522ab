"""Reads the corpora: labelled programmes as ingest sees them, and written stories."""

import csv
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import fastavro
import numpy as np

from sdsum.ingest.sentences import Speech
from sdsum.ingest.transcripts import read_transcript
from sdsum_core.stories.segments import KINDS, STORY


class Line(NamedTuple):
    """A sentence, or a piece of one, with its labels."""

    text: str
    opens: bool = False
    kind: int = STORY
    start: float = np.nan
    end: float = np.nan
    speaker: str | None = None
    marks: Mapping[str, float] | None = None  # the captioner's


class Story(NamedTuple):
    sentences: list[str]
    summary: str


type Day = list[Story]


def transcript(path: Path) -> list[Line]:
    (recording,) = read_transcript(path.read_bytes(), path.suffix, "utf-8")
    return [
        Line(p.text, False, STORY, p.start_s, p.end_s, p.speaker, p.features)
        for p in Speech(recording).pieces()
    ]


def rundowns(split: Path) -> dict[str, list[tuple[float, int]]]:
    """Return the start and the kind of each segment, by file name."""
    segments = defaultdict(list)
    with split.with_suffix(".csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            segments[row["file"]].append((float(row["start"]), KINDS.index(row["kind"])))
    return segments


def labelled_programmes(split: Path) -> Iterator[list[Line]]:
    for name, segments in sorted(rundowns(split).items()):
        lines = transcript(split / name)
        starts = np.array([line.start for line in lines])
        kind_from = {int(np.abs(starts - start).argmin()): kind for start, kind in segments}
        kind = None
        for at, line in enumerate(lines):
            before, kind = kind, kind_from.get(at, STORY if kind is None else kind)
            lines[at] = line._replace(opens=kind != before or kind_from.get(at) == STORY, kind=kind)
        yield lines


def _records(folder: Path) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob("*.avro")):
        with path.open("rb") as file:
            yield from fastavro.reader(file)


def days(split: Path) -> list[Day]:
    """Return each date's stories in order of id."""
    found: dict[object, list[tuple[str, int, str]]] = defaultdict(list)
    for row in _records(split / "sentences"):
        found[row["broadcast_date"]].append((row["story_id"], row["sentence_index"], row["text"]))
    summaries = {row["story_id"]: row["text"] for row in _records(split / "references")}
    return [
        [
            Story([text for *_, text in story], summaries.get(story_id, ""))
            for story_id, story in itertools.groupby(sorted(rows), lambda row: row[0])
        ]
        for _, rows in sorted(found.items())
    ]
