"""Writes one file's stories to the output folder, in place of those that it gave before."""

import dataclasses
import datetime
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from sdsum.ingest import names
from sdsum.ingest.converting import NAME_MARK
from sdsum.ingest.fingerprints import SAME_SPEECH, Fingerprint
from sdsum.ingest.options import MUST_BE_REPEATED, digest_of
from sdsum.ingest.output.deliveries import Delivery, Earlier, Sources, modified
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.matching import Matcher, keeps_date
from sdsum.ingest.output.revisions import Reviser, revised
from sdsum.ingest.output.stored import Contents, Header, StoredFile, read_confidences

type StoryKey = tuple[datetime.date, str]


@dataclass
class Changes:
    """What storing one file did."""

    stories: set[StoryKey] = field(default_factory=set)
    retired: set[StoryKey] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    outranked: list[str] = field(default_factory=list)  # a line for each story that a stored one beats


def store(new: Delivery, folder: Folder, sources: Sources) -> Changes:
    """Write the file's stories, or raise ValueError, having written nothing, if it is to be set aside."""
    match = Matcher(new, folder, sources).match()
    kept_date = next((earlier.date for earlier in match.replaced if keeps_date(new, earlier)), None)
    parts = new.parts_by_date(kept_date)
    name = _name(new, match.replaced, folder)
    changes = Changes(notes=[*match.notes, *(note.replace(NAME_MARK, name) for note in new.converted.notes)])

    keys = {date: f"{date}/{name}.avro" for date in parts}
    replaced = [stored for stored in folder.having("name", name) if stored.date in parts]
    kept = folder.having("source", new.task.source) if new.task.is_table and not match.replaced else []
    for earlier in match.replaced:
        moved_on = _has_moved_on(earlier.dates, parts)
        for stored in earlier.files:
            if stored not in replaced:
                (kept if moved_on and not _is_redated(stored, new, folder) else replaced).append(stored)
    if kept:
        changes.notes.append(f"it no longer has {max(one.date for one in kept)}, whose stories are kept")
    retired = {stored.key: stored.version for stored in replaced if stored.key not in keys.values()}
    header = _header(new, name, kept_date, replaced, folder, sources)
    header = dataclasses.replace(header, file_count=len(parts), retires=retired)

    reviser = Reviser(new, replaced, folder, sources, changes.outranked)
    planned = []
    for date, key in keys.items():
        contents, ids = Contents.of(new.records(parts[date], date, name), name)
        forerunners = [stored for stored in replaced if stored.key == key or stored.key in retired]
        formerly = {one for stored in forerunners for one in (stored.key, *stored.formerly)} - {key}
        file = StoredFile(key, "", header, contents, new.task.is_table, sorted(formerly))
        planned.append((file, reviser.raised(file, new.records(parts[date], date, name))))
        changes.stories |= {(date, story_id) for story_id in ids}
    changes.retired = {
        (r["broadcast_date"], r["story_id"]) for r in folder.records(replaced)
    } - changes.stories

    # New files come first and name those to be emptied, so that the next run can finish a stopped one.
    for file, raised in planned:
        folder.write(file, revised(new.records(parts[file.date], file.date, name), raised))
    folder.retire(retired)
    sources.written.add(new.task.source)
    return changes


def _name(new: Delivery, replaced: Sequence[Earlier], folder: Folder) -> str:
    """Return the file's id. It stays while the stem does, so a move changes no story's id."""
    source = new.task.source
    leaving = {stored.key for earlier in replaced for stored in earlier.files}
    if own := folder.having("source", source):
        return own[0].name
    moved = (earlier.name for earlier in replaced if names.slug(earlier.header.source) == names.slug(source))
    return next(
        name
        for name in itertools.chain(moved, names.file_ids(source))
        if all(stored.key in leaving for stored in folder.having("name", name))
    )


def _has_moved_on(before: set[datetime.date], now: Collection[datetime.date]) -> bool:
    """Return whether the file is one of the last few days, whose oldest dates drop out as new ones come."""
    dropped = before.difference(now)
    return bool(dropped) and dropped != before and max(dropped) < min(now) and max(now) > max(before)


def _is_redated(stored: StoredFile, new: Delivery, folder: Folder) -> bool:
    """Return whether the new file has the stored one's speech under another date."""
    return Fingerprint.of(folder.records([stored])).share_in(new.fingerprint) >= SAME_SPEECH


def _header(
    new: Delivery,
    name: str,
    kept_date: datetime.date | None,
    replaced: Sequence[StoredFile],
    folder: Folder,
    sources: Sources,
) -> Header:
    """Return the header of the new files, with what they take over from those that they replace."""
    task, converted = new.task, new.converted
    options = new.options.digests(task.file.path, converted.recordings, task.is_table)
    taken_over = {"--stories": digest_of("auto")}
    confidence: dict[str, float] = {}
    outdates: dict[str, str] = {}
    for stored in replaced:
        earlier = stored.header
        forgotten = (MUST_BE_REPEATED & earlier.options.keys()) - options.keys()
        if task.left_rundown:
            forgotten -= {"--rundown"}
        if forgotten and not new.options.force:
            raise ValueError(
                f"it was ingested with {' and '.join(sorted(forgotten))} before; "
                "give that again, or --force to do without"
            )
        if earlier.digest == task.digest:
            confidence |= read_confidences(folder.paths([stored]))
            if task.keep_cut_of:
                taken_over = {
                    key: earlier.options[key] for key in earlier.options.keys() & {"--stories", "--model"}
                }
        outdates |= earlier.outdates
        if names.parts(earlier.source) != names.parts(task.source) and not sources.is_gone(earlier):
            outdates[earlier.source] = earlier.digest
    if kept_date:
        taken_over["--date"] = digest_of(kept_date)
    confidence |= {story_id.replace(NAME_MARK, name): one for story_id, one in converted.confidence.items()}
    date = kept_date or new.options.date_or_none(task.file.path)
    return Header(
        source=task.source,
        digest=task.digest,
        date=str(date) if date else None,
        options=taken_over | options,
        recordings=converted.recordings,
        modified=modified(task.file),
        rundown=new.options.rundown_digest if "--rundown" in options else None,
        listed_labels=sorted(converted.listed_labels),
        outdates={source: digest for source, digest in outdates.items() if source != task.source},
        confidence=confidence,
    )
