"""A run's report as the few lines that a person reads."""

from collections.abc import Iterator

from sdsum.console import counted
from sdsum.dataset.rejects import FOLDER
from sdsum.input.faults import Reject
from sdsum.run.report import Report

SHOWN = 5
_OLD_ROWS = {
    "summary": "Still on an old model or setting: {rows}. Summarise their input too, without --force.",
    "transcript": "Still without a transcript: {rows}. Summarise their input too.",
    "keys": (
        "Still named or dated by an earlier --field or --timezone: {rows}. Summarise their input too. "
        "If they are there twice, add --prune --since {first} --until {last}."
    ),
}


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
    if counts["stories_retired"]:
        verb = "Would retire" if dry_run else "Retired"
        yield f"{verb} {stories('retired')} that the input has replaced or dropped."
    if counts["stories_withdrawn"]:
        yield f"Left out withdrawn speech, which was in {stories('withdrawn')}."
    if counts["stories_pruned"]:
        yield f"{'Would prune' if dry_run else 'Pruned'} {stories('pruned')}."
    if report["prune_refused"]:
        yield "Pruned nothing on the dates that unreadable input may hold."
    if counts["dates_deferred"]:
        yield f"Left {counted(counts['dates_deferred'], 'date')} for the next run: a file changed."
    if waiting := report["waiting_files"]:
        yield f"Waiting for {counted(len(waiting), 'half-written file')}, such as {waiting[0]}."
    if unmatched := counts["references_unmatched"]:
        listed = report["unmatched_references"]
        examples = ", ".join([*listed[:3], "..."] if listed[3:] else listed)
        yield f"{counted(unmatched, 'reference')} matched no story: {examples}"
    if counts["stories_scores_kept"]:
        yield f"Kept the scores of {stories('scores_kept')} whose references are gone; --force removes them."
    if counts["stories_unscored"]:
        yield f"Removed the scores of {stories('unscored')} whose references were removed."
    for difference, old in report["old_rows"].items():
        when = (
            old["first"] if old["dates"] == 1 else f"{old['dates']:,} dates, {old['first']} to {old['last']}"
        )
        rows = f"{counted(old['stories'], 'story', 'stories')} on {when}"
        yield _OLD_ROWS[difference].format(rows=rows, first=old["first"], last=old["last"])
    yield from _fault_lines(report, dry_run)
    if rouge := report["rouge"]:
        means = ", ".join(f"ROUGE-{metric.upper()} {rouge[f'rouge_{metric}_f']:.3f}" for metric in "12l")
        yield f"Mean F1 of {stories('scored')}: {means} ({report['rouge_signature']})."
    if counts["stories_trained_on"]:
        yield f"Left out of the mean ROUGE: {stories('trained_on')} that the model was trained on."
    ending = "Stopped after" if report["status"] == "stopped" else "Done in"
    if dry_run:
        ending = "Dry run, nothing written, in"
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
