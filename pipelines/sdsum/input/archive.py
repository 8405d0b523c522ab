"""An archive's stories without running Beam, for training, evaluating and showing."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence

from sdsum.console import note
from sdsum.input.date_records import add_up, date_of, days_in
from sdsum.input.faults import Reject
from sdsum.input.files import FileDigest, check_sources, list_sources, pieces_of, read_piece, whole_files
from sdsum.input.grouping import group
from sdsum.input.listing import AVRO, AVRO_AND_TABLES, Scope
from sdsum.input.options import ReadOptions
from sdsum.input.spill import BATCH_BYTES, Spill, in_batches
from sdsum_core.inputs import Stories

Path = str | os.PathLike[str]
EVERYTHING = ReadOptions()


def read_stories(
    inputs: Path | Sequence[Path],
    references: Path | Sequence[Path] | None = None,
    selection: ReadOptions = EVERYTHING,
    timed_only: bool = False,
    set_aside: Callable[[Reject], object] = lambda reject: note(f"Set aside: {reject}"),
    unmatched: Callable[[str], object] = lambda key: None,
) -> Iterator[Stories]:
    """Batches of whole dates, in order of date and id, exactly as the pipeline sees them.

    `unmatched` gets the key ("2024-05-01/story_id") of each reference that has no story.
    Everything is read before the first batch comes, and waits in a temporary folder.
    """
    scopes = (
        Scope.of(_listed(inputs), AVRO, selection.exclude),
        Scope.of(_listed(references), AVRO_AND_TABLES),
    )
    sources = list_sources(*scopes)
    check_sources(sources, selection.fields, selection.fields.mapped)
    wanted = days_in(selection)
    with tempfile.TemporaryDirectory(prefix="sdsum-") as folder:
        spill, pieces = Spill(folder), []
        for piece in (piece for source in sources for piece in pieces_of(source, wanted)):
            for item in read_piece(piece, selection.fields):
                if isinstance(item, FileDigest):
                    pieces.append(item)
                else:
                    spill.add(item)
        surveys = whole_files(pieces)
        for reject in filter(None, (survey.reject for survey in surveys)):
            set_aside(reject)
        damaged = {survey.source.file.path for survey in surveys if survey.fault}
        days = add_up([survey.days for survey in surveys if not survey.fault])[["day", "size"]].tolist()
        for batch in in_batches((day for day in days if day[0] in wanted), lambda day: day[1], BATCH_BYTES):
            found = spill.parcels(day for day, _ in batch).values()
            grouped = group([p for parcels in found for p in parcels if p.file not in damaged], timed_only)
            for reject in grouped.rejects:
                set_aside(reject)
            for day, story_id in grouped.unmatched:
                unmatched(f"{date_of(day)}/{story_id}")
            if grouped.keys:
                yield grouped.stories()


def _listed(paths: Path | Sequence[Path] | None) -> Sequence[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths or ()
