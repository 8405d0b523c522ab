"""Decides which earlier deliveries a file replaces: it may correct one, repeat one, or be new.

docs/ingest.md, "Ingesting again", has these rules as a table.
"""

import enum
import re
from dataclasses import dataclass, field

from sdsum.ingest.fingerprints import SAME_SPEECH, SIMILAR
from sdsum.ingest.output.comparing import Pair
from sdsum.ingest.output.delivery import Delivery
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.sources import Sources
from sdsum.ingest.output.stored import StoredDelivery, id_hash
from sdsum.ingest.paths import dates, names

_REDATED = 0.95  # of a table's text; tables have no times to tell a correction by
_COPY_ENDING = re.compile(r"[-_. (]+(?!\d{3}|\d\d?(\D\d\d|h|[ap]m))\w.*")  # `-v2` or ` (1)`, but not `-1900`


class Verdict(enum.IntEnum):
    """What a file is to an earlier delivery. The highest counts."""

    UNRELATED = 0
    REPEAT = 1
    UNCLEAR = 2
    CORRECTION = 3


@dataclass
class Match:
    replaced: list[StoredDelivery]
    notes: list[str] = field(default_factory=list)


def find_match(new: Delivery, folder: Folder, sources: Sources) -> Match:
    """Return what the file replaces, or raise ValueError if that cannot be told."""
    own = [Pair(new, earlier, folder, sources) for earlier in folder.deliveries("source", new.task.source)]
    overwritten = [pair for pair in own if pair.earlier.dates & new.dates]
    match = Match([pair.earlier for pair in overwritten])
    if any(pair.same_bytes or pair.similar_speech for pair in overwritten):
        return match

    others = [Pair(new, earlier, folder, sources) for earlier in _at_other_paths(new, folder, sources)]
    if overwritten:  # its speech is not what its path had, so another file may have been renamed to it
        others = [pair for pair in others if pair.earlier_is_gone]
    judged = [(_judge_same_path(pair), pair) for pair in own if pair.earlier not in match.replaced]
    judged += [(_judge_other_path(pair), pair) for pair in others]
    if not (related := [one for one in judged if one[0] != Verdict.UNRELATED]):
        return match

    verdict, pair = max(related, key=lambda one: (one[0], one[1].same_date, one[1].same_bytes))
    if treat_as := new.options.treat_as:
        verdict = Verdict.CORRECTION if treat_as == "correction" else Verdict.UNRELATED
    described = f"{names.shown(pair.earlier.header.source)} of {min(pair.earlier.dates)}"
    if verdict == Verdict.UNCLEAR:
        raise ValueError(
            f"its speech is much the same as that of {described}; ingest it with --treat-as correction "
            "if it replaces that, or with --treat-as repeat if it is a broadcast of its own"
        )
    if verdict == Verdict.CORRECTION:
        match.replaced.append(pair.earlier)
        only_moved = pair.same_bytes and pair.same_date
        if not (pair.same_stem and (pair.same_folder or only_moved)):
            match.notes.append(f"it replaces {described}, which has the same speech")
    elif verdict == Verdict.REPEAT:
        match.notes.append(f"it repeats most of {described}; both are kept")
    return match


def _at_other_paths(new: Delivery, folder: Folder, sources: Sources) -> list[StoredDelivery]:
    """Return the deliveries at other paths that may be of the same recording."""
    task = new.task
    found = [*folder.having("digest", task.digest), *folder.resembling(new.fingerprint.sketch)]
    for date in sorted(new.dates):
        found += folder.having("date and stem", f"{date}/{names.slug(task.source).casefold()}")
    source_by_key = {
        stored.key: stored.header.source
        for stored in found
        if stored.is_table == task.is_table and stored.header.source != task.source
        # Speech of another date whose file is still there is a repeat.
        if stored.date in new.dates or "--date" in stored.header.options or sources.is_gone(stored.header)
    }
    return [
        earlier
        for source in dict.fromkeys(source_by_key.values())
        for earlier in folder.deliveries("source", source)
        if any(stored.key in source_by_key for stored in earlier.files)
    ]


def _judge_same_path(pair: Pair) -> Verdict:
    """Judge a delivery of another date: either that date was wrong, or the path is used every day."""
    new = pair.new
    if new.task.is_table:
        return _judge_table(pair)
    if pair.same_file:
        return Verdict.CORRECTION
    if dates.date_or_none(new.task.file.path):
        two_dates_given = not new.takes_date_from_path and "--date" in pair.earlier.header.options
        return Verdict.UNRELATED if two_dates_given and not pair.similar_speech else Verdict.CORRECTION
    if not new.dates:  # `--date` is left out
        return Verdict.CORRECTION if pair.similar_speech else Verdict.UNRELATED
    return Verdict.UNCLEAR if pair.looks_corrected else Verdict.UNRELATED


def _judge_other_path(pair: Pair) -> Verdict:
    # `latest.srt` may have been filed under its date, and its path used again.
    filed = pair.same_file and pair.same_date and pair.sources.has_changed(pair.earlier.header)
    gone = pair.earlier_is_gone or filed
    moved = gone and pair.same_file
    if (pair.labels_differ and not moved) or not (gone or pair.same_date):
        return Verdict.UNRELATED
    if pair.new.task.is_table:
        return _judge_table(pair) if gone else Verdict.UNRELATED
    if pair.same_date and pair.same_stem:
        return _judge_other_format(pair) if pair.same_folder else _judge_other_folder(pair, gone)
    return _judge_renamed(pair) if gone else _judge_other_name(pair)


def _judge_other_format(pair: Pair) -> Verdict:
    """Judge a delivery that differs only in its ending. None replaces a better one in the run."""
    ours, theirs = map(names.rank, pair.paths)
    header = pair.earlier.header
    if theirs < ours and pair.sources.digests.get(header.source) == header.digest:
        return Verdict.UNRELATED
    return Verdict.CORRECTION if pair.same_bytes or pair.likeness.least >= SAME_SPEECH else Verdict.UNRELATED


def _judge_other_folder(pair: Pair, gone: bool) -> Verdict:
    """Judge a delivery of the same name and date: it was moved or corrected, or is another station's."""
    if gone and pair.same_bytes:
        return Verdict.CORRECTION
    if not pair.similar_speech or (not gone and pair.listed_apart):
        return Verdict.UNRELATED
    # Of two files that are new together, neither is known to be the later.
    later = not pair.same_bytes and pair.earlier.header.source not in pair.sources.written
    return Verdict.CORRECTION if pair.looks_corrected and (gone or later) else Verdict.UNCLEAR


def _judge_renamed(pair: Pair) -> Verdict:
    """Judge a delivery whose file is gone: it was renamed, or cleared away before its repeat came."""
    if pair.same_file:
        return Verdict.CORRECTION
    if pair.same_bytes:
        return Verdict.UNCLEAR if pair.same_speech else Verdict.UNRELATED
    same_times = pair.likeness.same_times
    if same_times is False or not pair.similar_speech:
        return Verdict.UNRELATED
    if same_times is None and pair.likeness.most < SAME_SPEECH:
        return Verdict.REPEAT
    return Verdict.CORRECTION if same_times and pair.same_speech else Verdict.UNCLEAR


def _judge_other_name(pair: Pair) -> Verdict:
    """Judge a delivery of the same date and another name, whose file is still there."""
    if not pair.same_speech:
        return Verdict.UNRELATED
    shorter, longer = sorted(map(names.folded_stem, pair.paths), key=len)
    is_copy = longer.startswith(shorter) and _COPY_ENDING.fullmatch(longer, len(shorter))
    return Verdict.UNCLEAR if is_copy and pair.looks_corrected and not pair.listed_apart else Verdict.REPEAT


def _judge_table(pair: Pair) -> Verdict:
    """Judge an earlier table by the ids and the text of its stories."""
    ours = {id_hash(record["story_id"]) for part in pair.new.converted.parts for record in part.records}
    theirs = {one for stored in pair.earlier.files for one in stored.contents.id_hashes}
    if not ours & theirs:
        return Verdict.UNRELATED
    if pair.same_bytes:
        return Verdict.CORRECTION
    kept = pair.earlier_speech.share_in(pair.new.fingerprint)
    if pair.same_date:
        corrected = pair.similar_speech if pair.same_stem else ours >= theirs and kept >= SIMILAR
        return Verdict.CORRECTION if corrected else Verdict.UNRELATED
    if not ours >= theirs or kept < SAME_SPEECH:
        return Verdict.UNRELATED
    return Verdict.CORRECTION if kept >= _REDATED else Verdict.UNCLEAR
