"""Adding new rows to the dataset, a date at a time.

It is safe to repeat, and to run beside other runs: a date that changed meanwhile is merged again.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

import pyarrow as pa

from sdsum.dataset.layout import Dataset
from sdsum.dataset.merging import Rules, Verdict, judge, merge
from sdsum.dataset.partition import Partition, encode, read_partition, write_partition
from sdsum.dataset.provenance import Provenance
from sdsum.dataset.withdrawals import Withdrawal, read_withdrawals, withdrawn_rows
from sdsum.input.faults import Reject
from sdsum.run.planning import release
from sdsum.run.totals import RunTotals
from sdsum.storage import ConflictError, retrying

WRITERS = 8  # threads, so that waits for the disk or the network overlap


@dataclass(frozen=True)
class Offer:
    """One date as a run's input has it."""

    day: date
    partition: Partition  # with at most one receipt, of which publishing fills in the counts and rejects
    rules: Rules = field(default_factory=Rules)
    rejects: Sequence[Reject] = ()
    unmatched: Sequence[str] = ()  # the story ids of references
    withdrawn: int = 0  # stories that were left out, or in part
    may_retire: bool = False
    # Takes the stored and the offered partition. Returns the rows to offer, and how many kept old scores.
    keep_summaries: Callable[[Partition, Partition], tuple[pa.Table, int]] | None = None


class _Change(NamedTuple):
    totals: RunTotals
    content: bytes | None  # None to leave the date alone
    version: str | None


def publish(dataset: Dataset, offers: Sequence[Offer], dry_run: bool = False) -> RunTotals:
    def changes(offers: Sequence[Offer]) -> list[_Change]:
        stored = [read_partition(dataset, offer.day) for offer in offers]
        # Read after the dates: a withdrawal that comes later rewrites its date, which is then merged again.
        withdrawals = read_withdrawals(dataset)
        return [_change(offer, *old, withdrawals, dry_run) for offer, old in zip(offers, stored, strict=True)]

    def commit(offer: Offer, change: _Change) -> RunTotals:
        if change.content is not None:
            write_partition(dataset, offer.day, change.content, change.version)
        return change.totals

    def commit_or_merge_again(offer: Offer, change: _Change) -> RunTotals:
        try:
            return commit(offer, change)
        except ConflictError:
            return retrying(lambda: commit(offer, *changes([offer])))

    with ThreadPoolExecutor(WRITERS) as writers:
        return RunTotals.total(writers.map(commit_or_merge_again, offers, changes(offers)))


def _change(
    offer: Offer, stored: Partition, version: str | None, withdrawals: list[Withdrawal], dry_run: bool
) -> _Change:
    offered, scores_kept, content = offer.partition, 0, None
    late = set() if dry_run else withdrawn_rows(offered, offer.day, withdrawals)
    if late:
        offered = offered.without(late)
    set_aside = {reject.story_id or "" for reject in offer.rejects}
    verdict = judge(stored.provenance, offered.provenance, set_aside, offer.rules)
    rejects = [*offer.rejects, *_rows_that_stay(offer.day, stored, offered, verdict)]
    taken, unscored = len(verdict.added) + len(verdict.replaced), 0
    changed = bool(taken or verdict.pruned or verdict.retired)
    if not dry_run:
        if offer.keep_summaries and verdict.replaced:
            rows, scores_kept = offer.keep_summaries(stored, offered)
            offered = replace(offered, rows=rows)
        unscored = len(_scored(stored).intersection(verdict.replaced) - _scored(offered)) if version else 0
        receipts = {
            key: receipt._replace(
                stories=len(offered.provenance) + len(set_aside & stored.provenance.keys()),
                rejects=[[reject.file, reject.reason, reject.story_id or ""] for reject in rejects],
                release=release() if rejects else None,
                scores_kept=bool(scores_kept),
            )
            for key, receipt in offered.receipts.items()
        }
        merged = merge(stored, replace(offered, receipts=receipts), verdict, offer.may_retire)
        if changed := merged is not stored:
            content = encode(merged)
    unmatched = [story_id for story_id in offer.unmatched if story_id not in stored.provenance]
    counts = {
        "dates_written" if changed else "dates_unchanged": int(changed or bool(stored.provenance)),
        "stories_written" if changed else "stories_unchanged": taken,
        "stories_read": len(offered.provenance) + len(set_aside),
        "stories_outdated": len(verdict.outdated),
        "stories_partial": len(verdict.partial),
        "stories_retired": len(verdict.retired),
        "stories_pruned": len(verdict.pruned),
        "stories_withdrawn": offer.withdrawn + len(late),
        "stories_unscored": unscored,
        "stories_scores_kept": scores_kept,
        "references_unmatched": len(unmatched),
    }
    totals = RunTotals(
        counts,
        rejects=rejects,
        unmatched=[f"{offer.day}/{story_id}" for story_id in unmatched],
        changes={offer.day: _in_words(verdict) if dry_run else ""} if changed else {},
    )
    return _Change(totals, content, version)


def _scored(partition: Partition) -> set[str]:
    return set(partition.rows["story_id"].filter(partition.rows["rouge_1_f"].is_valid()).to_pylist())


def _rows_that_stay(day: date, stored: Partition, offered: Partition, verdict: Verdict) -> Iterator[Reject]:
    """Yield a reject for each offered story in whose place the stored row stays."""
    explained = ((verdict.outdated, _outdated), (verdict.partial, _partial), (verdict.clashing, _clashing))
    for story_ids, reason in explained:
        for story_id in story_ids:
            old, new = stored.provenance[story_id], offered.provenance[story_id]
            for file in new.files or [""]:
                yield Reject(file, f"the stored row stays, since {reason(old, new)}", day, story_id)


def _outdated(old: Provenance, new: Provenance) -> str:
    return (
        f"it has a higher revision ({old.revision}) than this one ({new.revision}); "
        "raise this one's revision, or leave it out of the input"
    )


def _partial(old: Provenance, new: Provenance) -> str:
    return (
        f"the input has only a part of it ({len(new.fingerprint) // 4} of {len(old.fingerprint) // 4} "
        "sentences); if that is right, give it a higher revision, or give --force with no new setting"
    )


def _clashing(old: Provenance, new: Provenance) -> str:
    return (
        f"it is of channel {str(old.channel)[:40]!r} and this story is of {str(new.channel)[:40]!r}; "
        "if each channel numbers its own stories, use --field story_id=channel+story_id"
    )


def _in_words(verdict: Verdict) -> str:
    amounts = {"add": verdict.added, "redo": verdict.replaced}
    removals = {"retire": verdict.retired, "prune": verdict.pruned}
    words = [f"{verb} {len(ids):,}" for verb, ids in amounts.items() if ids]
    words += [f"{verb} {len(ids):,} ({', '.join(ids)})" for verb, ids in removals.items() if ids]
    return ", ".join(words)
