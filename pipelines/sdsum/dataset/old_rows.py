"""Rows that a change of settings has not reached, because their input was not in the run."""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import date
from functools import partial

from sdsum.dataset.layout import Dataset
from sdsum.dataset.partition import Partition, read_partition, rewrite_partition, rows_by_settings
from sdsum.dataset.provenance import Provenance
from sdsum.dataset.row_settings import RowSettings, keys_of, summary_settings
from sdsum.dataset.stored_settings import read_settings, update_pending
from sdsum.dataset.upkeep import for_each_date


def old_rows(dataset: Dataset, settings: RowSettings) -> dict[str, Counter[date]]:
    """Return how many rows of each date differ from these settings, by what differs.

    That is their `summary` settings, the `keys` that gave their ids, or a missing `transcript`.
    The dates are read only while the dataset notes that there may be such rows.
    """
    stored, _ = read_settings(dataset)
    found: dict[str, Counter[date]] = {}
    if not stored or not stored.pending.old_rows:
        return found
    dates = list(dataset.dates())
    for day, counts in zip(
        dates, for_each_date(dataset, partial(rows_by_settings, dataset), dates), strict=True
    ):
        for text, count in counts.items():
            differences = {
                "summary": summary_settings(text) != summary_settings(settings.text),
                "keys": keys_of(text) != settings.keys,
                "transcript": settings.transcripts and not json.loads(text).get("transcripts"),
            }
            for name in filter(differences.get, differences):
                found.setdefault(name, Counter())[day] += count
    if not found:
        update_pending(dataset, lambda now: now.pending._replace(old_rows=now.rows != settings))
    return found


def retire_redated(dataset: Dataset, keys: str, days: Iterable[date]) -> int:
    """Remove these dates' rows whose stories the new `keys` have put on another date; return how many."""

    def identity(made: Provenance) -> int:
        return hash((made.fingerprint, made.files, made.channel))

    def current(day: date) -> list[int]:
        rows = read_partition(dataset, day)[0].provenance.values()
        return [identity(made) for made in rows if keys_of(made.settings) == keys and made.files]

    published = {story for some in for_each_date(dataset, current, dataset.dates()) for story in some}
    retired: dict[date, list[str]] = {}

    def without_them(day: date, partition: Partition) -> Partition:
        rows = partition.provenance.items()
        retired[day] = [
            s for s, made in rows if keys_of(made.settings) != keys and identity(made) in published
        ]
        return partition.without(retired[day]) if retired[day] else partition

    for day in days:
        rewrite_partition(dataset, day, partial(without_them, day))
    return sum(map(len, retired.values()))
