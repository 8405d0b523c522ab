"""Runs add up: which rows of a date a run replaces, keeps and removes."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from sdsum.dataset.partition import Partition
from sdsum.dataset.provenance import Provenance
from sdsum.dataset.row_settings import keys_of

type RowTest = Callable[[Provenance], bool]


def _no_row(made: Provenance) -> bool:
    return False


@dataclass(frozen=True)
class Rules:
    """What a run knows of the stored rows, beyond their provenance."""

    is_superseded: RowTest = _no_row  # `ingest` has rewritten its file, so the input is right whatever it has
    is_covered: RowTest = _no_row  # its files are all among the run's input, if they still exist
    yields_to_part: RowTest = _no_row
    prunes: bool = False


@dataclass(frozen=True)
class Verdict:
    """Story ids, by what happens to them."""

    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)  # the stored row stays: it has a higher revision
    partial: list[str] = field(default_factory=list)  # it stays: it is complete, and the offer is not
    clashing: list[str] = field(default_factory=list)  # it stays: it is another channel's story
    retired: list[str] = field(default_factory=list)  # it goes: the story has left its file, or has a new id
    pruned: list[str] = field(default_factory=list)


def judge(
    stored: Mapping[str, Provenance],
    offered: Mapping[str, Provenance],
    set_aside: Collection[str],
    rules: Rules,
) -> Verdict:
    """Return what becomes of each offered story, and which of the other stored rows are removed."""
    verdict = Verdict()
    for story_id, new in offered.items():
        old = stored.get(story_id)
        if old is None:
            verdict.added.append(story_id)
        elif old == new or rules.is_superseded(old):
            verdict.replaced.append(story_id)
        elif old.is_of_another_channel(new.channel) and not _corrects_channel(old, new, rules):
            verdict.clashing.append(story_id)
        elif new.revision < old.revision:
            verdict.outdated.append(story_id)
        elif _is_fragment(old, new) and not rules.yields_to_part(old):
            verdict.partial.append(story_id)
        else:
            verdict.replaced.append(story_id)
    others = {s: old for s, old in stored.items() if s not in offered and s not in set_aside}
    renamed = _renamed(others, offered)
    for story_id, old in others.items():
        if story_id in renamed or rules.is_superseded(old):
            verdict.retired.append(story_id)
        elif rules.prunes and rules.is_covered(old):
            verdict.pruned.append(story_id)
    return verdict


def _corrects_channel(old: Provenance, new: Provenance, rules: Rules) -> bool:
    """Return whether the offer is the stored story with its channel renamed, or may take its place."""
    if rules.is_covered(old):
        return rules.prunes or new.shares_most_with(old)
    return new.revision != old.revision and new.shares_most_with(old)


def _is_fragment(old: Provenance, new: Provenance) -> bool:
    """Return whether the offer is only a part of the stored, complete story."""
    if new.revision != old.revision or old.incomplete or old.is_part_of(new):
        return False
    return new.incomplete or new.is_part_of(old)


def _renamed(stored: Mapping[str, Provenance], offered: Mapping[str, Provenance]) -> set[str]:
    """Return the stored stories that are offered under another id, because `--field` has changed."""
    keys = {keys_of(new.settings) for new in offered.values()}
    remapped = {story_id: old for story_id, old in stored.items() if keys - {keys_of(old.settings)}}
    if not remapped:
        return set()
    by_sentence: dict[tuple[str | None, int], list[Provenance]] = {}
    for new in offered.values():
        for sentence in new.sentences:
            for channel in {None, new.channel}:
                by_sentence.setdefault((channel, sentence), []).append(new)
    return {
        story_id
        for story_id, old in remapped.items()
        if any(
            new.shares_most_with(old) and not _is_fragment(old, new)
            # Its rarest sentences lead to few candidates, whatever greetings the stories have in common.
            for candidates in sorted(
                filter(None, (by_sentence.get((old.channel, sentence)) for sentence in old.sentences)),
                key=len,
            )[:2]
            for new in candidates
        )
    }


def merge(stored: Partition, offered: Partition, verdict: Verdict, may_retire: bool = False) -> Partition:
    """Return the date as it should be, which is `stored` itself if nothing changes.

    `may_retire` says that an earlier form of the offer's files, if it came back, would retire added rows.
    """
    if not stored.provenance:
        return offered if offered.provenance else stored
    old_rows = {story_id: row for row, story_id in enumerate(stored.provenance)}
    new_rows = {story_id: row for row, story_id in enumerate(offered.provenance, len(old_rows))}
    both = pa.concat_tables([stored.rows, offered.rows])

    def rows_of(numbers: list[int]) -> pa.Table:
        return both.take(pa.array(numbers, pa.int64()))

    # Other inputs may now give another result than last time, but as a rule not because rows were added.
    disturbed = (
        bool(verdict.pruned or verdict.retired or (may_retire and verdict.added))
        or any(stored.provenance[story_id] != offered.provenance[story_id] for story_id in verdict.replaced)
        or not rows_of([old_rows[s] for s in verdict.replaced]).equals(
            rows_of([new_rows[s] for s in verdict.replaced])
        )
    )
    receipts = {**({} if disturbed else stored.receipts), **offered.receipts}
    if not (disturbed or verdict.added) and receipts == stored.receipts:
        return stored
    taken = {*verdict.added, *verdict.replaced}
    story_ids = sorted(taken | (old_rows.keys() - verdict.pruned - set(verdict.retired)))
    return Partition(
        rows_of([(new_rows if story_id in taken else old_rows)[story_id] for story_id in story_ids]),
        {story_id: (offered if story_id in taken else stored).provenance[story_id] for story_id in story_ids},
        receipts,
        offered.about,
    )
