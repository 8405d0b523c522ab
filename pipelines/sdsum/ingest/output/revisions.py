"""Gives stories their revisions. Where two files hold a story, `summarize` takes the higher one."""

import struct
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sdsum.ingest.fingerprints import SIMILAR, Fingerprint
from sdsum.ingest.output.delivery import Delivery
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.sources import Sources
from sdsum.ingest.output.stored import Header, StoredFile, id_hash
from sdsum.ingest.paths import names
from sdsum.ingest.paths.names import shown
from sdsum.ingest.records import Record, by_story

_FIRST_CLOCK_REVISION = 10**12  # 2001, in milliseconds; users' own counts are below it

type Story = Sequence[Record]
type Raised = Mapping[str, tuple[int, int]]  # by story id: the revision as read, and as it is to be stored


@dataclass
class Reviser:
    """A story's rivals are the stories of its id and date in the stored files that are not replaced."""

    new: Delivery
    replaced: Sequence[StoredFile]
    folder: Folder
    sources: Sources
    outranked: list[str] = field(default_factory=list)  # a line for each story that a rival beats

    def raised(self, file: StoredFile, records: Iterable[Record]) -> Raised:
        """Return the revisions for a file that is to be written, or raise ValueError if an id is taken."""
        is_table, ours = file.is_table, set(file.contents.id_hashes)
        others = [
            other
            for other in (self.folder.having("date", file.date) if ours else ())
            if not ours.isdisjoint(other.contents.id_hashes) and other not in self.replaced
        ]
        if is_table and not others:
            return {}
        shared = ours & {one for other in others for one in other.contents.id_hashes}

        def stories(records: Iterable[Record]) -> dict[str, list[Record]]:
            # A table may be huge, so only the stories that another file has too are held in memory.
            return by_story(r for r in records if not is_table or id_hash(r["story_id"]) in shared)

        before = stories(self.folder.records(one for one in self.replaced if one.date == file.date))
        elsewhere = [(other, stories(self.folder.records([other]))) for other in others]
        revision = self._of_rows if is_table else self._of_speech
        raised = {}
        for story_id, story in stories(records).items():
            rivals = [(other, theirs[story_id]) for other, theirs in elsewhere if story_id in theirs]
            raised[story_id] = _revision(story), revision(story, before.get(story_id, []), rivals)
        return raised

    def _of_speech(self, story: Story, before: Story, rivals: Sequence[tuple[StoredFile, Story]]) -> int:
        """Return the revision that the story had if nothing changed, and else the present time.

        A count of changes would start again in a fresh folder, and lose to the rows already summarised.
        """
        story_id = story[0]["story_id"]
        for other, _ in rivals:
            if not (other.is_table or self._is_giving_up(other.header, story_id)):
                raise ValueError(
                    f"story_id {story_id} of {other.date} already belongs to {shown(other.header.source)}; "
                    "give one of them another in the rundown"
                )
        return _revision(before) if _is_same(story, before) else _above([before, *(one for _, one in rivals)])

    def _of_rows(self, story: Story, before: Story, rivals: Sequence[tuple[StoredFile, Story]]) -> int:
        """Return the rows' own revision, or the present time if they correct a story that would beat them."""
        own, channel = _revision(story), story[0]["channel"]
        rivals = [rival for rival in rivals if not channel or rival[1][0]["channel"] in (None, channel)]
        if not rivals:
            return own
        if _is_same(story, before):
            return _revision(before) if _is_clock(_revision(before)) and not _is_clock(own) else own
        other, rival = max(rivals, key=lambda rival: _revision(rival[1]))
        theirs = _revision(rival)
        if own > theirs or _is_same(story, rival):
            return own
        similar = Fingerprint.of(story).likeness(Fingerprint.of(_latest(rival))).most >= SIMILAR
        if _is_clock(theirs) and not _is_clock(own):
            corrects = (similar or own > 0) and _first_index(story) <= 1
        else:
            redelivered = own == theirs and self._is_earlier_version(other.header)
            corrects = redelivered and similar and _first_index(story) <= _first_index(rival)
        if own < theirs and not corrects:
            winner = f"a higher revision in {shown(other.header.source)}"
            self.outranked.append(f"{story[0]['story_id']} of {other.date} loses to {winner}")
        return _above([before, rival]) if corrects else own

    def _is_earlier_version(self, header: Header) -> bool:
        """Return whether a table has the new one's stem, and came in an earlier run."""
        same_stem = names.folded_stem(header.source) == names.folded_stem(self.new.task.source)
        return same_stem and header.source not in self.sources.written

    def _is_giving_up(self, header: Header, story_id: str) -> bool:
        """Return whether this run's rundown is about to take the id from that transcript."""
        if header.source not in self.sources.digests or header.source in self.sources.written:
            return False
        slots = [slot for recording in header.recordings for slot in self.new.options.slots(recording)]
        return bool(slots) and all(slot.story_id != story_id for slot in slots)


def revised(records: Iterable[Record], raised: Raised) -> Iterator[Record]:
    """Yield the records with their new revisions. A table's rows of a lower revision keep theirs."""
    for record in records:
        read, revision = raised.get(record["story_id"], (None, None))
        yield {**record, "revision": revision} if record["revision"] == read else record


def _revision(story: Story) -> int:
    return max((record["revision"] for record in story), default=0)


def _latest(story: Story) -> Story:
    highest = _revision(story)
    return [record for record in story if record["revision"] == highest]


def _first_index(story: Story) -> int:
    return min(record["sentence_index"] for record in _latest(story))


def _is_same(story: Story, other: Story) -> bool:
    """Return whether two stories differ in nothing but their revision."""
    return bool(other) and list(map(_as_stored, _latest(story))) == list(map(_as_stored, _latest(other)))


def _as_stored(record: Record) -> Record:
    """Return the record without its revision, and without the differences that storing it would lose."""
    confidence = record["confidence"] and struct.pack("f", record["confidence"])
    return {**record, "revision": 0, "kind": record["kind"] or "story", "confidence": confidence}


def _above(stories: Iterable[Story]) -> int:
    """Return the present time in milliseconds, or more if these stories have a later revision."""
    return max(time.time_ns() // 1_000_000, max(map(_revision, stories)) + 1)


def _is_clock(revision: int) -> bool:
    return revision >= _FIRST_CLOCK_REVISION
