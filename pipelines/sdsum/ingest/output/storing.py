"""Writes one file's stories to the output folder, in place of those that it gave before."""

import dataclasses
import datetime
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from sdsum.ingest.fingerprints import SAME_SPEECH, Fingerprint
from sdsum.ingest.options import MUST_BE_REPEATED, digest_of
from sdsum.ingest.output.delivery import Delivery
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.matching import find_match
from sdsum.ingest.output.revisions import Reviser, revised
from sdsum.ingest.output.sources import Sources
from sdsum.ingest.output.stored import Contents, Header, StoredDelivery, StoredFile, read_confidences
from sdsum.ingest.paths import names
from sdsum.ingest.rundown import LABELS
from sdsum.ingest.tasks import FILE_ID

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
    match = find_match(new, folder, sources)
    kept_date = next((earlier.date for earlier in match.replaced if new.keeps_date_of(earlier)), None)
    parts = new.parts_by_date(kept_date)
    name = _name(new, match.replaced, folder)
    keys = {date: f"{date}/{name}.avro" for date in parts}
    replaced, kept = _replaced_and_kept(new, name, parts, match.replaced, folder)
    retired = {stored.key: stored.version for stored in replaced if stored.key not in keys.values()}
    header = _header(new, name, kept_date, replaced, folder, sources)
    header = dataclasses.replace(header, file_count=len(parts), retires=retired)

    # All is worked out before anything is written, since any date may be refused.
    reviser, planned, stories = Reviser(new, replaced, folder, sources), [], set[StoryKey]()
    for date, key in keys.items():
        contents, ids = Contents.of(new.records(parts[date], date, name), name)
        before = [stored for stored in replaced if stored.key == key or stored.key in retired]
        formerly = {one for stored in before for one in (stored.key, *stored.formerly)} - {key}
        file = StoredFile(key, "", header, contents, new.task.is_table, sorted(formerly))
        planned.append((file, reviser.raised(file, new.records(parts[date], date, name))))
        stories |= {(date, story_id) for story_id in ids}
    old_stories = {(record["broadcast_date"], record["story_id"]) for record in folder.records(replaced)}

    # New files come first and name those to be emptied, so that the next run can finish a stopped one.
    for file, raised in planned:
        folder.write(file, revised(new.records(parts[file.date], file.date, name), raised))
    folder.retire(retired)
    sources.written.add(new.task.source)

    notes = [*match.notes, *(note.replace(FILE_ID, name) for note in new.converted.notes)]
    if kept:
        notes.append(f"it no longer has {max(stored.date for stored in kept)}, whose stories are kept")
    return Changes(stories, old_stories - stories, notes, reviser.outranked)


def _replaced_and_kept(
    new: Delivery, name: str, dates: Collection[datetime.date], matched: list[StoredDelivery], folder: Folder
) -> tuple[list[StoredFile], list[StoredFile]]:
    """Return the stored files that the new ones replace, and those of its earlier dates that stay."""
    replaced = [stored for stored in folder.having("name", name) if stored.date in dates]
    kept = folder.having("source", new.task.source) if new.task.is_table and not matched else []
    for earlier in matched:
        moved_on = _has_moved_on(earlier.dates, dates)
        for stored in earlier.files:
            if stored not in replaced:
                stays = moved_on and not _is_redated(stored, new, folder)
                (kept if stays else replaced).append(stored)
    return replaced, kept


def _name(new: Delivery, replaced: Sequence[StoredDelivery], folder: Folder) -> str:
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
    slots = [slot for recording in converted.recordings for slot in new.options.slots(recording)]
    implied = {"--stories": digest_of("auto")}  # where this run gives no such option
    confidence: dict[str, float] = {}
    outdates: dict[str, str] = {}
    for stored in replaced:
        earlier = stored.header
        _check_repeated(new, options, earlier)
        if earlier.digest == task.digest:
            confidence |= read_confidences(folder.paths([stored]))
            if task.keep_cut_of:
                implied = {
                    key: earlier.options[key] for key in ("--stories", "--model") if key in earlier.options
                }
        outdates |= earlier.outdates
        if names.parts(earlier.source) != names.parts(task.source) and not sources.is_gone(earlier):
            outdates[earlier.source] = earlier.digest
    outdates.pop(task.source, None)
    if kept_date:
        implied["--date"] = digest_of(kept_date)
    confidence |= {story_id.replace(FILE_ID, name): one for story_id, one in converted.confidence.items()}
    date = kept_date or new.options.date_or_none(task.file.path)
    return Header(
        source=task.source,
        digest=task.digest,
        date=str(date) if date else None,
        options=implied | options,
        recordings=converted.recordings,
        modified=new.modified,
        rundown=new.options.rundown_digest if "--rundown" in options else None,
        listed_labels=sorted(label for label in LABELS if any(getattr(slot, label) for slot in slots)),
        outdates=outdates,
        confidence=confidence,
    )


def _check_repeated(new: Delivery, options: Collection[str], earlier: Header) -> None:
    """Raise ValueError if the file would lose what an option gave it before."""
    forgotten = MUST_BE_REPEATED.intersection(earlier.options).difference(options)
    if new.task.left_rundown:
        forgotten -= {"--rundown"}
    if forgotten and not new.options.force:
        raise ValueError(
            f"it was ingested with {' and '.join(sorted(forgotten))} before; "
            "give that again, or --force to do without"
        )
