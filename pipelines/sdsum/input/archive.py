"""An archive's stories without running Beam, for training, evaluating and showing."""

import os
from collections.abc import Callable, Iterator, Sequence

from sdsum.console import note
from sdsum.input.date_records import date_of, days_in
from sdsum.input.dates import dates_of
from sdsum.input.faults import Reject
from sdsum.input.files import check_sources, list_sources
from sdsum.input.grouping import group
from sdsum.input.listing import AVRO, AVRO_AND_TABLES, Scope
from sdsum.input.options import ReadOptions
from sdsum.input.reading import FileDigest, pieces_of, read_pieces, whole_files
from sdsum.input.spill import temporary_spill
from sdsum_core.inputs import Stories

type Path = str | os.PathLike[str]
EVERYTHING = ReadOptions()


def read_stories(
    inputs: Path | Sequence[Path],
    references: Path | Sequence[Path] | None = None,
    options: ReadOptions = EVERYTHING,
    timed_only: bool = False,
    set_aside: Callable[[Reject], object] = lambda reject: note(f"Set aside: {reject}"),
    unmatched: Callable[[str], object] = lambda key: None,
) -> Iterator[Stories]:
    """Yield batches of whole dates, in order of date and id, read by the same functions as in a run.

    `unmatched` gets the key ("2024-05-01/story_id") of each reference that has no story.
    Everything is read before the first batch comes, and waits in a temporary folder.
    """
    sources = list_sources(
        Scope.of(_listed(inputs), AVRO, options.exclude), Scope.of(_listed(references), AVRO_AND_TABLES)
    )
    check_sources(sources, options.fields, options.fields.mapped)
    wanted, digests = days_in(options), []
    with temporary_spill() as spill:
        for item in read_pieces([piece for s in sources for piece in pieces_of(s, wanted)], options.fields):
            if isinstance(item, FileDigest):
                digests.append(item)
            else:
                spill.add(item)
        files = whole_files(digests)
        dates, too_large = dates_of(files, wanted)
        for reject in (*filter(None, (file.reject for file in files)), *too_large):
            set_aside(reject)
        for batch in spill.batches(dates):
            grouped = group(
                [records for date, packed in batch for records in date.usable(packed)], timed_only
            )
            for reject in grouped.rejects:
                set_aside(reject)
            for day, story_id in grouped.unmatched:
                unmatched(f"{date_of(day)}/{story_id}")
            if grouped.keys:
                yield grouped.stories()


def _listed(paths: Path | Sequence[Path] | None) -> Sequence[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths or ()
