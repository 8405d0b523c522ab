"""Which files to read and which dates to redo. Planning sees surveys and footers, never records."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from typing import NamedTuple

from sdsum.dataset.digest_cache import DigestCache
from sdsum.dataset.partition import read_partition, read_receipts
from sdsum.input.date_records import add_up, date_of, day_of, days_in
from sdsum.input.faults import Reject, UnfinishedFileError
from sdsum.input.files import FileDigest, Piece, Source, pieces_of, whole_files
from sdsum.input.records import REFERENCES, SENTENCES
from sdsum.run.job import Job
from sdsum.run.totals import MAX_EXAMPLES, RunTotals

MAX_DATE_BYTES = 1 << 30


class DatePlan(NamedTuple):
    day: int
    digest: int  # what the digests of its parcels add up to
    size: int
    damaged: tuple[str, ...] = ()  # files whose parcels are not to be used
    missed: int = 0  # the digest of references that were there until their file was damaged
    prune: bool = False

    @property
    def cost(self) -> int:
        """Roughly, in bytes of input: even a date with one sentence has a file to write."""
        return self.size + 8_000


def receipt_key(job: Job, digest: int) -> str:
    return hashlib.blake2b(f"{digest % 2**64} {job.recipe.text}".encode(), digest_size=12).hexdigest()


@cache
def release() -> str:
    from importlib.metadata import version

    return version("sdsum")


def recall(job: Job, sources: Iterable[Source]) -> tuple[list[FileDigest], list[Piece]]:
    """The surveys of files that are unchanged, and the pieces of all others."""
    catalog, days = DigestCache.load(job.dataset, job.selection.fields), days_in(job.selection)
    known, pieces = [], []
    for source in sources:
        if not job.force and (survey := catalog.survey(source)):
            known.append(survey)
        else:
            pieces += pieces_of(source, days)
    return known, pieces


def plan_dates(
    job: Job, known: Iterable[FileDigest], read: Iterable[FileDigest]
) -> tuple[list[DatePlan], RunTotals]:
    """Every date that the run is about, and what there is to say of the files."""
    fresh = whole_files(read)
    surveys, wanted = [*known, *fresh], days_in(job.selection)
    catalog = DigestCache.load(job.dataset, job.selection.fields)
    if not job.dry_run:
        catalog.record(surveys, job.inputs.covers)
    sound, faulty = [s for s in surveys if not s.fault], [s for s in surveys if s.fault]
    prune = job.prune and not any(survey.reject for survey in surveys)

    damaged: dict[int, tuple[str, ...]] = {}
    for survey in faulty:
        for day in survey.days["day"].tolist():
            damaged[day] = (*damaged.get(day, ()), survey.source.file.path)
    lost = add_up([catalog.last_known(s.source.file.path) for s in faulty if s.source.kind == REFERENCES])
    missed = dict(lost[["day", "digest"]].tolist())
    spoken = set(add_up([s.days for s in sound if s.source.kind == SENTENCES])["day"].tolist())
    held = {day: rest for day, *rest in add_up([s.days for s in sound]).tolist() if day in wanted}
    stored = {day_of(day) for day in job.dataset.dates()} if prune or held.keys() - spoken else set()

    plans, rejects = [], []
    for day in sorted(spoken | stored if prune else spoken):
        digest, _, size = held.get(day, (0, 0, 0))
        if size > MAX_DATE_BYTES:
            reason = (
                f"{date_of(day)} has more than {MAX_DATE_BYTES >> 20:,} MiB of input; divide it among runs"
            )
            rejects += [
                Reject(s.source.file.path, reason, date_of(day)) for s in sound if day in s.days["day"]
            ]
        elif day in wanted:
            plans.append(DatePlan(day, digest, size, damaged.get(day, ()), missed.get(day, 0), prune))
    storyless = sorted(held.keys() - spoken - stored)
    found = RunTotals(
        counts={
            "files_listed": len(surveys),
            "references_unmatched": sum(held[day][1] for day in storyless),
        },
        rejects=rejects,
        unmatched=[f"{date_of(day)} (no stories on that date)" for day in storyless[:MAX_EXAMPLES]],
        prune_refused=job.prune and not prune,
    )
    return plans, RunTotals.total([found, file_faults(job, surveys), RunTotals({"files_read": len(fresh)})])


def file_faults(job: Job, surveys: Sequence[FileDigest]) -> RunTotals:
    waiting = {
        survey.source.file.path
        for survey in surveys
        if isinstance(survey.fault, UnfinishedFileError) and survey.source.file.path in job.arriving
    }
    rejects = [reject for survey in surveys if (reject := survey.reject) and reject.file not in waiting]
    return RunTotals(rejects=rejects, waiting=sorted(waiting))


def skip(job: Job, plan: DatePlan) -> RunTotals | None:
    """What came of this same input before, or None if the date has to be done."""
    if job.force:
        return None
    day = date_of(plan.day)
    receipts, rows = read_receipts(job.dataset, day)
    receipt = receipts.get(receipt_key(job, plan.digest + plan.missed)) or receipts.get(
        receipt_key(job, plan.digest)
    )
    if (
        not receipt
        or (receipt.rejects and receipt.release != release())
        or (plan.prune and receipt.stories < rows)
    ):
        return None
    unmatched = receipt.unmatched
    if unmatched and receipt.stories < rows:  # another input may have brought their stories since
        stored = read_partition(job.dataset, day)[0].origins
        unmatched = [story_id for story_id in unmatched if story_id not in stored]
    return RunTotals(
        counts={
            "dates_unchanged": 1,
            "stories_unchanged": receipt.stories,
            "references_unmatched": len(unmatched),
        },
        rejects=[Reject(file, reason, day, story_id) for file, reason, story_id in receipt.rejects],
        unmatched=[f"{day}/{story_id}" for story_id in unmatched],
    )


def pieces_for(known: Iterable[FileDigest], stale: Set[int]) -> Iterator[Piece]:
    """Unchanged files are read only for the dates that are redone."""
    for survey in known:
        if days := frozenset(survey.days["day"].tolist()) & stale:
            yield from pieces_of(survey.source, days)


def second_reading(job: Job, read: Iterable[FileDigest]) -> RunTotals:
    """A file that looked unchanged may yet fail. Its dates wait for the next run, which surveys it afresh."""
    surveys = whole_files(read)
    failed = [survey for survey in surveys if survey.fault]
    if failed and not job.dry_run:
        DigestCache.load(job.dataset, job.selection.fields).doubt(
            survey.source.file.path for survey in failed
        )
    return RunTotals.total([file_faults(job, failed), RunTotals({"files_read": len(surveys)})])
