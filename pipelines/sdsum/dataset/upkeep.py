"""Changes to all dates that need no input: the migration to format 2, and removing transcripts."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pyarrow as pa

from sdsum.console import progress
from sdsum.dataset.layout import FORMAT, Dataset
from sdsum.dataset.partition import Partition, rewrite_partition
from sdsum.dataset.row_settings import with_settings
from sdsum.dataset.schema import SCHEMA
from sdsum.dataset.stored_settings import Pending, StoredSettings, own_model, read_settings, update_pending
from sdsum.input.hashing import hash_rows
from sdsum.storage import is_local
from sdsum.storage.models import ModelLocation

REMOTE_THREADS = 16  # so that waits for the network overlap


def for_each_date[Item, Result](
    dataset: Dataset, work: Callable[[Item], Result], dates: Iterable[Item]
) -> Iterator[Result]:
    """Yield the results in order. On an object store, several dates are worked on at once."""
    if is_local(dataset.root):
        yield from map(work, dates)
    else:
        with ThreadPoolExecutor(REMOTE_THREADS) as threads:
            yield from threads.map(work, dates, buffersize=4 * REMOTE_THREADS)


def bring_up_to_date(dataset: Dataset) -> int:
    """Migrate the dates of format 1 and remove transcripts that were turned off; return how many changed.

    This must end before any other write. It is safe to kill, to repeat and to run twice at once.
    """
    stored, _ = read_settings(dataset)
    if not stored or (stored.pending.migration is None and not stored.pending.transcripts):
        return 0
    update_pending(dataset, lambda now: now.pending)  # from now on, the first release refuses the dataset
    model = cache(partial(own_model, dataset, stored.rows.model_id))

    def updated(partition: Partition) -> Partition:
        if partition.about["format"] < FORMAT:
            partition = _migrated(partition, stored.pending.migration or "", model())
        return _without_transcripts(partition) if stored.pending.transcripts else partition

    # DuckDB takes the columns of the earliest file, and fails if a later one lacks any. So that goes last.
    dates, rewritten = list(dataset.dates()), 0
    with progress("Updating the stored dates", len(dates)) as advance:
        for some in (dates[:0:-1], dates[:1]):
            for changed in for_each_date(dataset, partial(rewrite_partition, dataset, change=updated), some):
                rewritten += changed
                advance(1)

    def done(now: StoredSettings) -> Pending:
        removed = stored.pending.transcripts
        return now.pending._replace(migration=None, transcripts=now.pending.transcripts and not removed)

    update_pending(dataset, done)
    return rewritten


def _migrated(partition: Partition, keys: str, model: ModelLocation) -> Partition:
    """Return a partition of format 1 with titles made from its summaries, and its provenance filled in."""
    from sdsum_core import Summarizer
    from sdsum_core.inputs import Stories

    chosen = partition.rows["sentences"].combine_chunks()
    bounds, sentences = chosen.offsets.to_pylist(), chosen.values
    indexes, texts = sentences.field("sentence_index"), sentences.field("text")
    hashes, spoken = hash_rows([indexes, texts]).astype("<u4"), texts.to_pylist()
    provenance, stories = {}, []
    for (story_id, made), start, end in zip(partition.provenance.items(), bounds, bounds[1:], strict=False):
        first = 0
        if start < end:  # where a chosen sentence lies among the hashes shows where the numbering starts
            place = np.argmax(np.frombuffer(made.fingerprint, "<u4") == hashes[start])
            first = indexes[start].as_py() - int(place)
        provenance[story_id] = made._replace(settings=with_settings(made.settings, keys=keys), indexes=first)
        stories.append(spoken[start:end])
    titles = [title or None for title in Summarizer(model.load()).titles(Stories.of(stories))]
    rows = _with_column(partition.rows, "title", pa.array(titles, pa.string()))
    return Partition(rows, provenance, partition.receipts, {**partition.about, "format": FORMAT})


def _without_transcripts(partition: Partition) -> Partition:
    column = partition.rows["transcript"]
    if column.null_count == len(column):
        return partition
    return replace(
        partition,
        rows=_with_column(partition.rows, "transcript", pa.nulls(len(column), column.type)),
        provenance={
            story_id: made._replace(settings=with_settings(made.settings, transcripts=False))
            for story_id, made in partition.provenance.items()
        },
        receipts={
            digest: receipt._replace(transcripts=False) if receipt.transcripts else receipt
            for digest, receipt in partition.receipts.items()
        },
        about={name: value for name, value in partition.about.items() if name != "transcripts"},
    )


def _with_column(rows: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return rows.set_column(SCHEMA.get_field_index(name), name, column)
