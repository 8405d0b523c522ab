"""The end of a run: its rejects and its JSON report."""

import json
from datetime import UTC, date, datetime
from functools import cache
from typing import Any

from sdsum.dataset.layout import FORMAT, Dataset
from sdsum.dataset.old_rows import old_rows, retire_redated
from sdsum.dataset.partition import read_partition
from sdsum.dataset.rejects import as_json, update_rejects
from sdsum.input.faults import Reject
from sdsum.run.job import Job
from sdsum.run.totals import COUNTS, MAX_EXAMPLES, RunTotals

type Report = dict[str, Any]


def report_path(dataset: Dataset, name: str) -> str:
    return dataset.path(f"_reports/{name}.json")


def finish(job: Job, totals: RunTotals, stopped: bool = False) -> Report:
    """Write the run's rejects and its report, and return the report."""
    counts = {name: totals.counts.get(name, 0) for name in COUNTS}
    old = {} if job.dry_run else old_rows(job.dataset, job.settings)
    # Only now are all dates published, among which a story may have moved.
    if "keys" in old and (retired := retire_redated(job.dataset, job.settings.keys, old["keys"])):
        counts["stories_retired"] += retired
        old = old_rows(job.dataset, job.settings)
    rejects = set(totals.rejects)
    new = _list_rejects(job, totals, whole=not (stopped or counts["dates_deferred"]))
    counts["files_set_aside"] = len({reject.file for reject in rejects if not reject.story_id})
    counts["stories_set_aside"] = len({(r.broadcast_date, r.story_id) for r in rejects if r.story_id})
    counts |= {"faults_new": len(new), "faults_known": len(rejects) - len(new)}
    now, scored = datetime.now(UTC), counts["stories_scored"]
    left_out = rejects or (counts["dates_deferred"] and not totals.waiting)
    report = {
        "format": FORMAT,
        "run_id": job.run_id,
        "status": "stopped" if stopped else "set-aside" if left_out else "done",
        "started_at": job.started_at.isoformat(timespec="seconds"),
        "finished_at": now.isoformat(timespec="seconds"),
        "seconds": round((now - job.started_at).total_seconds(), 2),
        "inputs": [str(place) for place in job.inputs.places],
        "output": job.dataset.root,
        "settings": job.settings.to_json(),
        "counts": counts,
        "rouge": {name: round(total / scored, 6) for name, total in totals.rouge_sums.items()}
        if scored
        else None,
        "rouge_signature": totals.rouge_signature or None,
        "faults": [
            as_json(reject) | {"new": reject in new}
            for reject in sorted(rejects, key=lambda reject: (reject not in new, str(reject)))[:MAX_EXAMPLES]
        ],
        "unmatched_references": totals.unmatched,
        "waiting_files": totals.waiting,
        "prune_refused": totals.prune_refused,
        "old_rows": {
            difference: {
                "stories": days.total(),
                "dates": len(days),
                "first": str(min(days)),
                "last": str(max(days)),
            }
            for difference, days in old.items()
        },
    }
    if job.dry_run:
        return report | {"changes": {str(day): words for day, words in sorted(totals.changes.items())}}
    content = json.dumps(report, indent=2, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
    for name in (job.run_id, "latest"):
        job.dataset.storage.write(report_path(job.dataset, name), content)
    return report


def _list_rejects(job: Job, totals: RunTotals, whole: bool) -> set[Reject]:
    """Bring `_rejects/` up to date, and return the rejects that are new. `whole`: all dates were done."""

    @cache
    def supplied(day: date) -> set[str]:
        stored = read_partition(job.dataset, day)[0].provenance
        return {story_id for story_id, made in stored.items() if any(map(job.inputs.covers, made.files))}

    def settled(reject: Reject) -> bool:
        day = reject.broadcast_date
        if job.inputs.covers(reject.file):
            return whole and (day is None or job.options.holds(day))
        return day in totals.changes and reject.story_id in supplied(day)

    of_references = {reject for reject in totals.rejects if job.references.covers(reject.file)}
    new = update_rejects(job.dataset, "input", set(totals.rejects) - of_references, settled, job.dry_run)
    return new | update_rejects(job.dataset, "references", of_references, lambda _: whole, job.dry_run)
