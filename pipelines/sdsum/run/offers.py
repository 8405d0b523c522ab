"""From a summarised batch to what it offers each date: its rows, and what they may replace."""

from collections.abc import Iterator, Mapping
from functools import cache

from sdsum.dataset.merging import Rules
from sdsum.dataset.partition import Partition, Receipt
from sdsum.dataset.provenance import Provenance
from sdsum.dataset.row_settings import keys_of
from sdsum.dataset.withdrawals import file_name
from sdsum.input.date_records import date_of
from sdsum.input.faults import Reject
from sdsum.input.ingested import FileContents
from sdsum.run.job import Job
from sdsum.run.keeping import Keeper
from sdsum.run.planning import DatePlan, receipt_key
from sdsum.run.publishing import Offer, publish
from sdsum.run.summarizing import Summarized, on_day, provenance_of
from sdsum.run.totals import RunTotals
from sdsum.storage import storage_for


def publish_dates(batch: Summarized, job: Job) -> RunTotals:
    """Add a batch's rows to the dataset, and return the totals of summarising and publishing it."""
    return RunTotals.total([batch.totals, publish(job.dataset, list(_offers(batch, job)), job.dry_run)])


def _offers(batch: Summarized, job: Job) -> Iterator[Offer]:
    grouped, settings = batch.grouped, job.settings
    provenance = list(
        zip((story_id for _, story_id in grouped.keys), provenance_of(grouped, settings), strict=True)
    )
    about = {**settings.to_json(), "rouge_signature": batch.totals.rouge_signature}
    rejects: dict[object, list[Reject]] = {}
    for reject in grouped.rejects:
        rejects.setdefault(reject.broadcast_date, []).append(reject)
    contents: dict[object, dict[str, FileContents]] = {}
    for path, note in batch.contents.items():
        contents.setdefault(note.date, {})[path] = note
    for plan in batch.plans:
        day, stories = date_of(plan.day), on_day(grouped.keys, plan.day)
        unmatched = [story_id for _, story_id in grouped.unmatched[on_day(grouped.unmatched, plan.day)]]
        redactions = [redaction for redaction in batch.redactions if redaction.key[0] == plan.day]
        withdrawals = sorted({redaction.withdrawal for redaction in redactions})
        receipt = Receipt(0, [], unmatched, None, settings.transcripts, settings.keys, withdrawals)
        receipts = {receipt_key(job, plan.input.digest): receipt} if plan.input.digest else {}
        keeps_scores = job.keeps_scores and plan.lacks_references
        yield Offer(
            day,
            Partition(batch.rows[stories], dict(provenance[stories]), receipts, about),
            _rules(job, plan, contents.get(day, {})),
            rejects.get(day, []),
            unmatched,
            withdrawn=len({redaction.key for redaction in redactions}),
            may_retire=day in contents,
            keep_summaries=None if job.force else Keeper(batch, stories.start, settings, keeps_scores).rows,
        )


def _rules(job: Job, plan: DatePlan, ingested: Mapping[str, FileContents]) -> Rules:
    names = set(map(file_name, ingested))

    @cache
    def is_ingested(path: str) -> bool:
        """Return whether the run has all that is now in this file, wherever its folder has been moved."""
        return path in ingested or (file_name(path) in names and not storage_for(path).stat(path))

    @cache
    def is_input(path: str) -> bool:
        return path not in plan.unsound and job.inputs.vouches_for(path)

    def is_superseded(row: Provenance) -> bool:
        return any(map(is_ingested, row.files)) and all(is_ingested(f) or is_input(f) for f in row.files)

    def yields_to_part(row: Provenance) -> bool:
        """Return whether `--force` was given for this, and not to put the row on a new setting."""
        changes_setting = job.choices.name_a_setting and row.settings != job.settings.text
        return job.accepts_parts and not changes_setting and keys_of(row.settings) == job.settings.keys

    return Rules(
        is_superseded,
        lambda row: bool(row.files) and all(map(is_input, row.files)),
        yields_to_part,
        plan.prune,
    )
