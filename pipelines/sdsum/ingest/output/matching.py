"""Decides which earlier deliveries a file replaces: it may correct one, repeat one, or be new.

docs/ingest.md, "Ingesting again", has these rules as a table.
"""

import enum
import re
from dataclasses import dataclass, field

from sdsum.ingest import dates, names
from sdsum.ingest.fingerprints import SAME_SPEECH, SIMILAR, Fingerprint, Likeness
from sdsum.ingest.listing import shown
from sdsum.ingest.output.deliveries import Delivery, Earlier, Sources, as_deliveries, modified
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.stored import id_hash
from sdsum.ingest.transcripts import SUFFIXES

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
    replaced: list[Earlier] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Matcher:
    new: Delivery
    folder: Folder
    sources: Sources
    _likenesses: dict[str, Likeness] = field(default_factory=dict)

    def match(self) -> Match:
        """Return what the file replaces, or raise ValueError if that cannot be told."""
        own = as_deliveries(self.folder.having("source", self.new.task.source))
        match = Match([earlier for earlier in own if earlier.dates & self.new.dates])
        if any(self._is_similar(earlier) or self._same_bytes(earlier) for earlier in match.replaced):
            return match
        verdicts = [
            (self._at_same_path(earlier), earlier) for earlier in own if earlier not in match.replaced
        ]
        others = self._others()
        if match.replaced:  # its speech is not what its path had, so another file may have been renamed to it
            others = [earlier for earlier in others if self.sources.is_gone(earlier.header)]
        verdicts += [(self._at_other_path(earlier), earlier) for earlier in others]
        if not any(verdict for verdict, _ in verdicts):
            return match
        verdict, earlier = max(
            (pair for pair in verdicts if pair[0]),
            key=lambda pair: (pair[0], self._same_date(pair[1]), self._same_bytes(pair[1])),
        )
        treat_as = self.new.options.treat_as
        if treat_as:
            verdict = Verdict.CORRECTION if treat_as == "correction" else Verdict.UNRELATED
        described = f"{shown(earlier.header.source)} of {min(earlier.dates)}"
        if verdict == Verdict.UNCLEAR:
            raise ValueError(
                f"its speech is much the same as that of {described}; ingest it with --treat-as correction "
                "if it replaces that, or with --treat-as repeat if it is a broadcast of its own"
            )
        if verdict == Verdict.CORRECTION:
            match.replaced.append(earlier)
            if earlier not in own and not self._is_only_moved_or_converted(earlier):
                match.notes.append(f"it replaces {described}, which has the same speech")
        elif verdict == Verdict.REPEAT:
            match.notes.append(f"it repeats most of {described}; both are kept")
        return match

    def _others(self) -> list[Earlier]:
        """Return the deliveries at other paths that may be of the same recording."""
        task, folder, new_dates = self.new.task, self.folder, set(map(str, self.new.dates))
        found = [*folder.having("digest", task.digest), *folder.resembling(self.new.fingerprint.sketch)]
        for date in new_dates:
            found += folder.having("date and stem", f"{date}/{names.slug(task.source).casefold()}")
        near = {
            stored.key: stored.header.source
            for stored in found
            if stored.is_table == task.is_table and stored.header.source != task.source
            # Speech of another date whose file is still there is a repeat.
            if stored.key[:10] in new_dates
            or "--date" in stored.header.options
            or self.sources.is_gone(stored.header)
        }
        return [
            earlier
            for source in dict.fromkeys(near.values())
            for earlier in as_deliveries(folder.having("source", source))
            if any(stored.key in near for stored in earlier.files)
        ]

    def _at_same_path(self, earlier: Earlier) -> Verdict:
        """Judge a delivery of another date: either that date was wrong, or the path is used every day."""
        new = self.new
        if new.task.is_table:
            return self._as_table(earlier)
        if self._same_bytes(earlier) and self._is_untouched(earlier):
            return Verdict.CORRECTION
        if dates.date_or_none(new.task.file.path):
            two_dates_given = not new.takes_date_from_path and "--date" in earlier.header.options
            return (
                Verdict.UNRELATED if two_dates_given and not self._is_similar(earlier) else Verdict.CORRECTION
            )
        if not new.dates:  # `--date` is left out
            return Verdict.CORRECTION if self._is_similar(earlier) else Verdict.UNRELATED
        near = self._is_near(earlier) and self._likeness(earlier).same_times is not False
        return Verdict.UNCLEAR if near else Verdict.UNRELATED

    def _at_other_path(self, earlier: Earlier) -> Verdict:
        contents = earlier.files[0].contents
        labels = zip(self.new.labels, (contents.channel, contents.programme), strict=True)
        gone, same_date = self.sources.is_gone(earlier.header), self._same_date(earlier)
        other_labels = any(ours and theirs and ours != theirs for ours, theirs in labels)
        is_that_file = self._same_bytes(earlier) and self._is_untouched(earlier)
        # `latest.srt` may have been filed under its date, and its path used again.
        gone |= is_that_file and same_date and self.sources.has_changed(earlier.header)
        moved = gone and is_that_file
        if (other_labels and not moved) or not (gone or same_date):
            return Verdict.UNRELATED
        if self.new.task.is_table:
            return self._as_table(earlier) if gone else Verdict.UNRELATED
        *our_folders, ours = names.parts(self.new.task.source)
        *their_folders, theirs = names.parts(earlier.header.source)
        if same_date and ours == theirs:
            same_folder = our_folders == their_folders
            return self._in_other_format(earlier) if same_folder else self._in_other_folder(earlier, gone)
        return self._renamed(earlier) if gone else self._beside(earlier, ours, theirs)

    def _in_other_format(self, earlier: Earlier) -> Verdict:
        """Judge a delivery that differs only in its ending. None replaces a better one in the run."""
        ours, theirs = (names.rank(path, SUFFIXES) for path in (self.new.task.source, earlier.header.source))
        better = theirs < ours and self.sources.digests.get(earlier.header.source) == earlier.header.digest
        same = self._same_bytes(earlier) or self._likeness(earlier).least >= SAME_SPEECH
        return Verdict.CORRECTION if same and not better else Verdict.UNRELATED

    def _in_other_folder(self, earlier: Earlier, gone: bool) -> Verdict:
        """Judge a delivery of the same name and date: it was moved or corrected, or is another station's."""
        if gone and self._same_bytes(earlier):
            return Verdict.CORRECTION
        if not self._is_similar(earlier) or (not gone and self._both_listed(earlier)):
            return Verdict.UNRELATED
        corrected = self._is_near(earlier) and self._likeness(earlier).same_times is not False
        # Of two files that are new together, neither is known to be the later.
        later = not self._same_bytes(earlier) and earlier.header.source not in self.sources.written
        return Verdict.CORRECTION if corrected and (gone or later) else Verdict.UNCLEAR

    def _renamed(self, earlier: Earlier) -> Verdict:
        """Judge a delivery whose file is gone: it was renamed, or cleared away before its repeat came."""
        if self._same_bytes(earlier):
            if self._is_untouched(earlier):
                return Verdict.CORRECTION
            return Verdict.UNCLEAR if self._is_near(earlier) else Verdict.UNRELATED
        likeness = self._likeness(earlier)
        if likeness.same_times is False or likeness.most < SIMILAR:
            return Verdict.UNRELATED
        if likeness.same_times is None and likeness.most < SAME_SPEECH:
            return Verdict.REPEAT
        return Verdict.CORRECTION if likeness.same_times and self._is_near(earlier) else Verdict.UNCLEAR

    def _beside(self, earlier: Earlier, *stems: str) -> Verdict:
        """Judge a delivery of the same date and another name, whose file is still there."""
        shorter, longer = sorted(stems, key=len)
        copied = longer.startswith(shorter) and _COPY_ENDING.fullmatch(longer, len(shorter))
        if not self._is_near(earlier):
            return Verdict.UNRELATED
        unclear = (
            copied and not self._both_listed(earlier) and self._likeness(earlier).same_times is not False
        )
        return Verdict.UNCLEAR if unclear else Verdict.REPEAT

    def _as_table(self, earlier: Earlier) -> Verdict:
        """Judge an earlier table by the ids and the text of its stories."""
        ids = {id_hash(record["story_id"]) for part in self.new.converted.parts for record in part.records}
        theirs = {one for stored in earlier.files for one in stored.contents.id_hashes}
        if not ids & theirs:
            return Verdict.UNRELATED
        if self._same_bytes(earlier):
            return Verdict.CORRECTION
        kept = Fingerprint.of(self.folder.records(earlier.files)).share_in(self.new.fingerprint)
        if self._same_date(earlier):
            same_stem = names.parts(earlier.header.source)[-1] == names.parts(self.new.task.source)[-1]
            corrected = self._is_similar(earlier) if same_stem else ids >= theirs and kept >= SIMILAR
            return Verdict.CORRECTION if corrected else Verdict.UNRELATED
        if not ids >= theirs or kept < SAME_SPEECH:
            return Verdict.UNRELATED
        return Verdict.CORRECTION if kept >= _REDATED else Verdict.UNCLEAR

    def _same_date(self, earlier: Earlier) -> bool:
        return bool(earlier.dates & self.new.dates) or keeps_date(self.new, earlier)

    def _same_bytes(self, earlier: Earlier) -> bool:
        return earlier.header.digest == self.new.task.digest

    def _is_untouched(self, earlier: Earlier) -> bool:
        """Return whether the file's time of last change is as before, as after a rename and not a copy."""
        return earlier.header.modified in (None, modified(self.new.task.file))

    def _is_only_moved_or_converted(self, earlier: Earlier) -> bool:
        same_stem = names.stem(earlier.header.source) == names.stem(self.new.task.source)
        other_format = names.parts(earlier.header.source) == names.parts(self.new.task.source)
        return other_format or (same_stem and self._same_bytes(earlier) and self._same_date(earlier))

    def _both_listed(self, earlier: Earlier) -> bool:
        """Return whether the rundown tells the two files apart."""
        if not (rundown := self.new.options.rundown):
            return False
        ours, theirs = rundown.entry(self.new.task.file.path), rundown.entry(earlier.header.source)
        return bool(ours and theirs and ours != theirs)

    def _is_similar(self, earlier: Earlier) -> bool:
        return self._likeness(earlier).most >= SIMILAR

    def _is_near(self, earlier: Earlier) -> bool:
        """Return whether nearly all the speech of one is in the other, and is a good part of it."""
        likeness = self._likeness(earlier)
        return likeness.most >= SAME_SPEECH and likeness.least >= SIMILAR

    def _likeness(self, earlier: Earlier) -> Likeness:
        if (key := earlier.files[0].key) not in self._likenesses:
            stored = Fingerprint.of(self.folder.records(earlier.files))
            self._likenesses[key] = self.new.fingerprint.likeness(stored)
        return self._likenesses[key]


def keeps_date(new: Delivery, earlier: Earlier) -> bool:
    """Return whether an option gave the earlier delivery its date, and nothing has changed it since."""
    return (
        new.takes_date_from_path
        and not new.options.force
        and "--date" in earlier.header.options
        and dates.date_or_none(new.task.source) in (None, dates.date_or_none(earlier.header.source))
    )
