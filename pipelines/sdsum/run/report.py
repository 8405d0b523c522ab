"""The end of a run: its rejects, its JSON report, and the few lines that a person reads."""

import json
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import cache
from typing import Any

from sdsum.console import counted
from sdsum.dataset.layout import FORMAT, Dataset
from sdsum.dataset.partition import read_partition
from sdsum.dataset.rejects import FOLDER, as_json, update_rejects
from sdsum.input.faults import Reject
from sdsum.run.job import Job
from sdsum.run.totals import COUNTS, MAX_EXAMPLES, RunTotals

Report = dict[str, Any]
SHOWN = 5


def report_path(dataset: Dataset, name: str) -> str:
    return dataset.path(f"_reports/{name}.json")


def finish(job: Job, outcome: RunTotals, stopped: bool = False) -> Report:
    counts = {name: outcome.counts.get(name, 0) for name in COUNTS}
    rejects = set(outcome.rejects)
    new = _list_rejects(job, outcome, whole=not (stopped or counts["dates_deferred"]))
    counts["files_set_aside"] = len({reject.file for reject in rejects if not reject.story_id})
    counts["stories_set_aside"] = len({(r.broadcast_date, r.story_id) for r in rejects if r.story_id})
    counts |= {"faults_new": len(new), "faults_known": len(rejects) - len(new)}
    now, scored = datetime.now(UTC), counts["stories_scored"]
    left_out = rejects or (counts["dates_deferred"] and not outcome.waiting)
    report = {
        "format": FORMAT,
        "run_id": job.run_id,
        "status": "stopped" if stopped else "set-aside" if left_out else "done",
        "started_at": job.started_at.isoformat(timespec="seconds"),
        "finished_at": now.isoformat(timespec="seconds"),
        "seconds": round((now - job.started_at).total_seconds(), 2),
        "inputs": [str(place) for place in job.inputs.places],
        "output": job.dataset.root,
        "settings": job.recipe.to_json(),
        "counts": counts,
        "rouge": {name: round(total / scored, 6) for name, total in outcome.rouge_sums.items()}
        if scored
        else None,
        "rouge_signature": outcome.rouge_signature or None,
        "faults": [
            as_json(reject) | {"new": reject in new}
            for reject in sorted(rejects, key=lambda reject: (reject not in new, str(reject)))[:MAX_EXAMPLES]
        ],
        "unmatched_references": outcome.unmatched,
        "waiting_files": outcome.waiting,
        "prune_refused": outcome.prune_refused,
    }
    if job.dry_run:
        return report | {"changes": {str(day): words for day, words in sorted(outcome.changes.items())}}
    content = json.dumps(report, indent=2, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
    for name in (job.run_id, "latest"):
        job.dataset.storage.write(report_path(job.dataset, name), content)
    return report


def _list_rejects(job: Job, outcome: RunTotals, whole: bool) -> set[Reject]:
    @cache
    def supplied(day: date) -> set[str]:
        origins = read_partition(job.dataset, day)[0].origins
        return {story_id for story_id, origin in origins.items() if any(map(job.inputs.covers, origin.files))}

    def settled(reject: Reject) -> bool:
        day = reject.broadcast_date
        if job.inputs.covers(reject.file):
            return whole and (day is None or job.selection.holds(day))
        return day in outcome.changes and reject.story_id in supplied(day)

    of_references = {reject for reject in outcome.rejects if job.references.covers(reject.file)}
    new = update_rejects(job.dataset, "input", set(outcome.rejects) - of_references, settled, job.dry_run)
    return new | update_rejects(job.dataset, "references", of_references, lambda _: whole, job.dry_run)


def lines_of(report: Report) -> Iterator[str]:
    counts, dry_run = report["counts"], "changes" in report

    def stories(name: str) -> str:
        return counted(counts[f"stories_{name}"], "story", "stories")

    yield from (f"{day}: {words}" for day, words in report.get("changes", {}).items())
    yield (
        f"Read {stories('read')} from {counted(counts['files_read'], 'file')}; "
        f"{'would write' if dry_run else 'wrote'} {counts['stories_written']:,} "
        f"to {counted(counts['dates_written'], 'date')}; set aside {counts['stories_set_aside']:,}."
    )
    if counts["dates_unchanged"]:
        yield f"Unchanged: {stories('unchanged')} on {counted(counts['dates_unchanged'], 'date')}."
    if counts["stories_outdated"]:
        yield f"Kept the stored rows of {stories('outdated')}: they have a higher revision than the input."
    if counts["stories_partial"]:
        yield f"Kept the stored rows of {stories('partial')}: the input has only a part (see --force)."
    if counts["stories_pruned"]:
        yield f"{'Would prune' if dry_run else 'Pruned'} {stories('pruned')}."
    if report["prune_refused"]:
        yield "Pruned nothing, because some input could not be read."
    if counts["dates_deferred"]:
        yield f"Left {counted(counts['dates_deferred'], 'date')} for the next run: a file changed."
    if waiting := report["waiting_files"]:
        yield f"Waiting for {counted(len(waiting), 'half-written file')}, such as {waiting[0]}."
    if unmatched := counts["references_unmatched"]:
        listed = report["unmatched_references"]
        examples = ", ".join([*listed[:3], "..."] if listed[3:] else listed)
        yield f"{counted(unmatched, 'reference')} matched no story: {examples}"
    yield from _fault_lines(report, dry_run)
    if rouge := report["rouge"]:
        means = ", ".join(f"ROUGE-{metric.upper()} {rouge[f'rouge_{metric}_f']:.3f}" for metric in "12l")
        yield f"Mean F1 of {stories('scored')}: {means} ({report['rouge_signature']})."
    if counts["stories_trained_on"]:
        yield f"Left out of the mean ROUGE: {stories('trained_on')} that the model was trained on."
    ending = (
        "Stopped after"
        if report["status"] == "stopped"
        else "Dry run, nothing written, in"
        if dry_run
        else "Done in"
    )
    yield f"{ending} {report['seconds']:.1f} s: {report['output']}"


def _fault_lines(report: Report, dry_run: bool) -> Iterator[str]:
    new, known = report["counts"]["faults_new"], report["counts"]["faults_known"]
    if new or known:
        listed = "" if dry_run else f", all listed in {report['output']}/{FOLDER}/"
        yield f"Set aside for {counted(new, 'new fault')} and {known:,} known{listed}:"
    for fault in report["faults"][:SHOWN]:
        reject = Reject(fault["file"], fault["reason"], fault["broadcast_date"], fault["story_id"])
        yield f"  {'new' if fault['new'] else 'known'}: {reject}"
    if new + known > SHOWN:
        yield f"  and {new + known - SHOWN:,} more"
