"""Which files to read and which dates to redo, decided from files' digests and dates' receipts.

The public functions are steps of `run_steps`: each returns a pair of collections.
"""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from sdsum.dataset.digest_cache import DigestCache
from sdsum.dataset.partition import Receipt, read_footer, read_partition
from sdsum.dataset.row_settings import summary_settings
from sdsum.dataset.upkeep import bring_up_to_date
from sdsum.dataset.withdrawals import read_withdrawals, remove_withdrawn
from sdsum.input.date_records import add_up, date_of, day_of, days_in, days_of
from sdsum.input.dates import DateInput, dates_of
from sdsum.input.faults import Reject, UnfinishedFileError
from sdsum.input.files import list_sources
from sdsum.input.reading import FileDigest, Piece, batches_of, pieces_of, whole_files
from sdsum.input.records import REFERENCES, SENTENCES
from sdsum.run.job import Job
from sdsum.run.totals import MAX_EXAMPLES, RunTotals


class DatePlan(NamedTuple):
    input: DateInput
    lost_references: int = 0  # the digest of references that the date had until their file was damaged
    prune: bool = False
    unsound: frozenset[str] = frozenset()  # the run's files that were not wholly usable
    references_gone: bool = False  # whether a file that had references of the date is no longer there

    @property
    def lacks_references(self) -> bool:
        """Whether references may be missing by accident, and not because someone deleted them."""
        return self.references_gone or bool(self.lost_references) or not self.input.references

    @property
    def day(self) -> int:
        return self.input.day

    @property
    def cost(self) -> int:
        return self.input.cost


def list_files(job: Job) -> tuple[list[list[Piece]], list[FileDigest]]:
    """Return the pieces of new and changed files, and the cached digests of all other files.

    As the first step, it also finishes any migration or withdrawal, which must come before other writes.
    """
    if not job.dry_run:
        bring_up_to_date(job.dataset)
        remove_withdrawn(job.dataset, read_withdrawals(job.dataset))
    cached, days = DigestCache.load(job.dataset, job.options.fields), days_in(job.options)
    pieces, unchanged = [], []
    for source in list_sources(job.inputs, job.references) if job.at_rest is None else job.at_rest:
        if not job.force and (digest := cached.digest(source)):
            unchanged.append(digest)
        else:
            pieces += pieces_of(source, days)
    return batches_of(pieces), unchanged


def plan_dates(
    job: Job, unchanged: Iterable[FileDigest], read: Iterable[FileDigest]
) -> tuple[list[DatePlan], list[RunTotals]]:
    """Return a plan for each date that the run may change, and the totals of the files."""
    fresh = whole_files(read)
    files, wanted = [*unchanged, *fresh], days_in(job.options)
    cached = DigestCache.load(job.dataset, job.options.fields)
    if not job.dry_run:
        cached.record(files, job.inputs.covers)
    dates, too_large = dates_of(files, wanted)
    has_no_sentences = [date for date in dates if not date.sentences]
    stored = set(map(day_of, job.dataset.dates())) if job.prune or has_no_sentences else set()
    storyless = [date for date in has_no_sentences if date.day not in stored]

    # A date with references alone is another input's; one with an emptied file has rows to retire.
    spoken = set(
        add_up(f.totals for f in files if f.source.kind == SENTENCES and not f.fault)["day"].tolist()
    )
    inputs = {date.day: date for date in dates if date.sentences or date.day in spoken & stored}
    unsound = [file for file in files if file.reject and file.source.kind == SENTENCES]
    prunable = {day for day in stored if day in wanted} if job.prune else set()
    prunable -= {day_of(reject.broadcast_date) for reject in too_large if reject.broadcast_date}
    in_doubt = _dates_in_doubt(unsound, cached, prunable)
    pruned = prunable - in_doubt
    held = {date.day: date for date in dates}
    inputs |= {day: held.get(day, DateInput(day)) for day in pruned}

    lost = add_up(cached.last_totals(f.path) for f in files if f.fault and f.source.kind == REFERENCES)
    lost_digests, paths = dict(lost[["day", "digest"]].tolist()), frozenset(file.path for file in unsound)
    gone = set(days_of(cached.totals_of_missing(REFERENCES, {file.path for file in files})))
    plans = [
        DatePlan(inputs[day], lost_digests.get(day, 0), day in pruned, paths, day in gone)
        for day in sorted(inputs)
    ]
    unmatched = [date for date in storyless if date.references]
    totals = RunTotals(
        counts={
            "files_listed": len(files),
            "files_read": len(fresh),
            "references_unmatched": sum(date.references for date in unmatched),
        },
        rejects=too_large,
        unmatched=[f"{date_of(date.day)} (no stories on that date)" for date in unmatched[:MAX_EXAMPLES]],
        prune_refused=bool(in_doubt),
    )
    return plans, [totals, _file_faults(job, files)]


def _dates_in_doubt(unsound: Sequence[FileDigest], cached: DigestCache, days: set[int]) -> set[int]:
    """Return those of the days that an unsound file may hold: all, if it was never read whole."""
    if any(file.keyless or not cached.last_totals(file.path) for file in unsound):
        return days
    return {day for file in unsound for day in days_of(file.totals + cached.last_totals(file.path))} & days


def skip_if_done(job: Job, plan: DatePlan) -> tuple[list[DatePlan], list[RunTotals]]:
    """Return the plan if the date must be redone, or else the totals that the same input had before."""
    if job.force:
        return [plan], []
    day, digest = date_of(plan.day), plan.input.digest
    receipts, rows = read_footer(job.dataset, day)
    receipt = receipts.get(receipt_key(job, digest + plan.lost_references)) or receipts.get(
        receipt_key(job, digest)
    )
    if not receipt or not _still_holds(receipt, job) or (plan.prune and receipt.stories < rows):
        return [plan], []
    unmatched = receipt.unmatched
    if unmatched and receipt.stories < rows:  # another input may have brought their stories since
        stored = read_partition(job.dataset, day)[0].provenance
        unmatched = [story_id for story_id in unmatched if story_id not in stored]
    totals = RunTotals(
        {"dates_unchanged": 1, "stories_unchanged": receipt.stories, "references_unmatched": len(unmatched)},
        rejects=[Reject(file, reason, day, story_id) for file, reason, story_id in receipt.rejects],
        unmatched=[f"{day}/{story_id}" for story_id in unmatched],
    )
    return [], [totals]


def _still_holds(receipt: Receipt, job: Job) -> bool:
    in_force = {each.name for each in read_withdrawals(job.dataset)} if receipt.withdrawals else set()
    return (
        (receipt.transcripts, receipt.keys) == (job.settings.transcripts, job.settings.keys)
        and (not receipt.rejects or receipt.release == release())
        and (not receipt.scores_kept or job.keeps_scores)
        and in_force.issuperset(receipt.withdrawals)
    )


def unchanged_pieces(
    job: Job, unchanged: Iterable[FileDigest], stale: Iterable[DatePlan]
) -> tuple[list[list[Piece]], list[RunTotals]]:
    """Return the pieces of the unchanged files that hold a date which is redone."""
    days = frozenset(plan.day for plan in stale)
    needed = (file for file in unchanged if days and not days.isdisjoint(days_of(file.totals)))
    return batches_of(piece for file in needed for piece in pieces_of(file.source, days)), []


def check_unchanged(
    job: Job, unchanged: Iterable[FileDigest], read: Iterable[FileDigest]
) -> tuple[list[DatePlan], list[RunTotals]]:
    """Return the totals of the unchanged files that were read.

    If one no longer matches its digest, its dates are deferred, and the next run reads it afresh.
    """
    files = {file.path: file for file in whole_files(read)}
    doubted = [
        before.path
        for before in (unchanged if files else ())
        if (now := files.get(before.path)) and (now.fault or _differ(now.totals, before.totals))
    ]
    if doubted and not job.dry_run:
        DigestCache.load(job.dataset, job.options.fields).doubt(doubted)
    faults = _file_faults(job, [file for file in files.values() if file.fault])
    return [], [faults, RunTotals({"files_read": len(files)})]


def _differ(totals: bytes, others: bytes) -> bool:
    return totals != others and add_up([totals])["digest"].tolist() != add_up([others])["digest"].tolist()


def _file_faults(job: Job, files: Sequence[FileDigest]) -> RunTotals:
    waiting = {f.path for f in files if isinstance(f.fault, UnfinishedFileError) and f.path in job.arriving}
    rejects = [reject for file in files if (reject := file.reject) and file.path not in waiting]
    return RunTotals(rejects=rejects, waiting=sorted(waiting))


def receipt_key(job: Job, digest: int) -> str:
    """Return the name of the receipt for input with this digest, under the job's model and settings."""
    text = f"{digest % 2**64} {summary_settings(job.settings.text)}"
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


@cache
def release() -> str:
    from importlib.metadata import version

    return version("sdsum")
