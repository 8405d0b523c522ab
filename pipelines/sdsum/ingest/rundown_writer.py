"""`--write-rundown`: the stored cut of each transcript, as a rundown that people can correct."""

import csv
import io
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from sdsum.console import note, progress
from sdsum.ingest import cuts
from sdsum.ingest.models import Models
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.stored import StoredDelivery, latest, read_confidences
from sdsum.ingest.paths import names
from sdsum.ingest.paths.names import real_path, shown
from sdsum.ingest.records import by_story, sentence_of
from sdsum.ingest.rundown import FORMULA, LABELS
from sdsum.ingest.text import clock
from sdsum.storage import is_local
from sdsum.tables import workbooks
from sdsum_core.errors import UsageError

_ALWAYS = ("file", "story", "start", "kind", "title", "confidence", "first_words")

type _Row = dict[str, object]


def check_destination(path: str, transcripts: Sequence[str]) -> None:
    if not path or not is_local(path):
        raise UsageError(f"--write-rundown {path!r}: give a file on this machine")
    if names.suffix(path) in workbooks.SUFFIXES:
        raise UsageError(f"--write-rundown {path}: a rundown is written as CSV; end its name in .csv")
    if os.path.exists(path) and os.path.realpath(path) in map(os.path.realpath, transcripts):
        raise UsageError(f"--write-rundown {path} is one of the files to ingest; give another name")


def write_rundown(
    path: str, encoding: str, transcripts: Sequence[str], folder: Folder, models: Models
) -> int:
    """Write the rundown of these transcripts, and return its number of rows."""
    rows: list[_Row] = []
    folders = names.ByStem((one, names.folders(one)) for one in transcripts)
    with progress("Writing the rundown", len(transcripts)) as advance:
        for transcript in transcripts:
            stored = folder.deliveries("source", real_path(transcript))
            # A path that is used every day stands for its latest broadcast.
            if earlier := latest(one for one in stored if not one.is_table):
                rows += _rows(earlier, transcript, folders, folder, models)
            advance(1)
    columns = [*_ALWAYS, *(name for name in ("story_id", *LABELS) if any(row.get(name) for row in rows))]
    if "story_id" in columns:  # a row that has only an id takes it as its name too
        rows = [row | {"story": row["story"] or row.get("story_id")} for row in rows]
    text = io.StringIO()
    csv.writer(text).writerows([columns, *([_cell(row.get(name)) for name in columns] for row in rows)])
    _save(Path(path), _encoded(text.getvalue(), encoding))
    return len(rows)


def _rows(
    earlier: StoredDelivery,
    transcript: str,
    folders: names.ByStem[tuple[str, ...]],
    folder: Folder,
    models: Models,
) -> Iterator[_Row]:
    header = earlier.header
    stories = by_story(folder.records(earlier.files))
    made = models.titles([[sentence_of(r) for r in records if r["text"]] for records in stories.values()])
    titles = dict(zip(stories, made, strict=True))
    confidences = read_confidences(folder.paths(earlier.files))
    labels = header.listed_labels if "--rundown" in header.options else ()
    prefixes = cuts.id_prefixes(earlier.name, header.recordings)
    groups = [stories] if len(prefixes) == 1 else [cuts.stories_under(prefix, stories) for prefix in prefixes]
    if sum(map(len, groups)) < len(stories):
        note(f"{shown(transcript)}: left out of the rundown, as its story ids do not tell their recordings")
        return
    for recording, prefix, group in zip(header.recordings, prefixes, groups, strict=True):
        file = _shortest_name(transcript if len(prefixes) == 1 else recording, folders)
        for story_id, slot in cuts.rows_of(group, prefix):
            first = stories[story_id][0]
            yield {
                **slot._asdict(),
                **{label: first["broadcast_date" if label == "date" else label] for label in labels},
                "file": file,
                "start": None if slot.untimed else clock(slot.start),
                "title": slot.title or titles[story_id],
                "confidence": confidences.get(story_id),
            }


def _shortest_name(path: str, folders: names.ByStem[tuple[str, ...]]) -> str:
    """Return the file's name, with as many folders as tell it from the others of its stem."""
    parts = PurePosixPath(path).parts
    tails = ("/".join(parts[-depth:]) for depth in range(1, len(parts)))
    return next((tail for tail in tails if len(set(folders.nearest(tail))) <= 1), path)


def _cell(value: object) -> str:
    text = "" if value is None else str(value).strip()
    return f"'{text}" if FORMULA.match(text) else text


def _encoded(text: str, encoding: str) -> bytes:
    if encoding == "utf-8":
        return text.encode("utf-8-sig", "replace")  # without the byte-order mark, Excel garbles Chinese
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        raise UsageError(
            f"{encoding} cannot spell {text[error.start]!r} in the rundown; give --rundown-encoding utf-8"
        ) from None


def _save(path: Path, content: bytes) -> None:
    """Write the file. One that is there may hold people's edits, so it is kept if a line would be lost."""
    if path.is_file() and not set(path.read_bytes().splitlines()) <= set(content.splitlines()):
        copies = (Path(f"{path}.{number}.bak") for number in itertools.count(1))
        copy = path.rename(next(one for one in copies if not one.exists()))
        note(f"What {path} held before is now in {copy}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
