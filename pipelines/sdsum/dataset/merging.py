"""Runs add up: which rows of a date a run replaces, keeps and prunes."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import pyarrow as pa

from sdsum.dataset.partition import Partition, Provenance, Receipt


@dataclass(frozen=True)
class Verdict:
    """Story ids, by their fate."""

    added: list[str]
    replaced: list[str]
    outdated: list[str]  # the stored row has a higher revision
    partial: list[str]  # the stored row is complete, and the offer is not
    pruned: list[str]


def judge(
    stored: Mapping[str, Provenance],
    offered: Mapping[str, Provenance],
    set_aside: Collection[str],
    force: bool,
    prunes_from: Callable[[str], bool] | None,
) -> Verdict:
    added, replaced, outdated, partial = [], [], [], []
    for story_id, new in offered.items():
        old = stored.get(story_id)
        if old is None:
            added.append(story_id)
        elif new.revision < old.revision:
            outdated.append(story_id)
        elif (
            new.revision > old.revision
            or force
            or old.incomplete
            or not (new.incomplete or new.is_part_of(old))
        ):
            replaced.append(story_id)
        else:
            partial.append(story_id)
    pruned = [
        story_id
        for story_id, old in stored.items()
        if prunes_from
        and story_id not in offered
        and story_id not in set_aside
        and all(map(prunes_from, old.files))
    ]
    return Verdict(added, replaced, outdated, partial, pruned)


def merge(stored: Partition, offered: Partition, verdict: Verdict) -> Partition:
    """The date as it should be. It is `stored` itself if nothing changes."""
    if not stored.origins:
        return offered if offered.origins else stored
    old_rows = {story_id: row for row, story_id in enumerate(stored.origins)}
    new_rows = {story_id: row for row, story_id in enumerate(offered.origins, len(old_rows))}
    both = pa.concat_tables([stored.rows, offered.rows])

    def rows_of(numbers: list[int]) -> pa.Table:
        return both.take(pa.array(numbers, pa.int64()))

    # Other inputs may now give another result than last time, but not merely because rows were added.
    disturbed = (
        bool(verdict.pruned)
        or any(stored.origins[story_id] != offered.origins[story_id] for story_id in verdict.replaced)
        or not rows_of([old_rows[s] for s in verdict.replaced]).equals(
            rows_of([new_rows[s] for s in verdict.replaced])
        )
    )
    receipts: dict[str, Receipt] = {**({} if disturbed else stored.receipts), **offered.receipts}
    if not (disturbed or verdict.added) and receipts == stored.receipts:
        return stored
    taken = {*verdict.added, *verdict.replaced}
    story_ids = sorted(taken | (old_rows.keys() - verdict.pruned))
    return Partition(
        rows_of([(new_rows if story_id in taken else old_rows)[story_id] for story_id in story_ids]),
        {story_id: (offered if story_id in taken else stored).origins[story_id] for story_id in story_ids},
        receipts,
    )
