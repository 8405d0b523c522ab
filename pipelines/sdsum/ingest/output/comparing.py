"""What a new delivery and a stored one have in common."""

import functools
from dataclasses import dataclass

from sdsum.ingest.fingerprints import SAME_SPEECH, SIMILAR, Fingerprint, Likeness
from sdsum.ingest.output.delivery import Delivery
from sdsum.ingest.output.folder import Folder
from sdsum.ingest.output.sources import Sources
from sdsum.ingest.output.stored import StoredDelivery
from sdsum.ingest.paths import names


@dataclass
class Pair:
    """Speech is compared only when a rule asks for it, since that reads the stored files."""

    new: Delivery
    earlier: StoredDelivery
    folder: Folder
    sources: Sources

    @property
    def paths(self) -> tuple[str, str]:
        return self.new.task.source, self.earlier.header.source

    @property
    def same_folder(self) -> bool:
        return len(set(map(names.folders, self.paths))) == 1

    @property
    def same_stem(self) -> bool:
        return len(set(map(names.folded_stem, self.paths))) == 1

    @property
    def same_date(self) -> bool:
        return bool(self.earlier.dates & self.new.dates) or self.new.keeps_date_of(self.earlier)

    @property
    def same_bytes(self) -> bool:
        return self.earlier.header.digest == self.new.task.digest

    @property
    def same_file(self) -> bool:
        """Whether its time of last change is the same too, as after a rename and not after a copy."""
        return self.same_bytes and self.earlier.header.modified in (None, self.new.modified)

    @functools.cached_property
    def earlier_is_gone(self) -> bool:
        return self.sources.is_gone(self.earlier.header)

    @property
    def labels_differ(self) -> bool:
        """Whether they are known to be of different channels or programmes."""
        contents = self.earlier.files[0].contents
        labels = zip(self.new.labels, (contents.channel, contents.programme), strict=True)
        return any(ours and theirs and ours != theirs for ours, theirs in labels)

    @property
    def listed_apart(self) -> bool:
        """Whether the rundown has rows for each."""
        if not (rundown := self.new.options.rundown):
            return False
        ours, theirs = rundown.entry(self.new.task.file.path), rundown.entry(self.earlier.header.source)
        return bool(ours and theirs and ours != theirs)

    @functools.cached_property
    def earlier_speech(self) -> Fingerprint:
        return Fingerprint.of(self.folder.records(self.earlier.files))

    @functools.cached_property
    def likeness(self) -> Likeness:
        return self.new.fingerprint.likeness(self.earlier_speech)

    @property
    def similar_speech(self) -> bool:
        return self.likeness.most >= SIMILAR

    @property
    def same_speech(self) -> bool:
        """Whether nearly all the speech of one is in the other, and is a good part of it."""
        return self.likeness.most >= SAME_SPEECH and self.likeness.least >= SIMILAR

    @property
    def looks_corrected(self) -> bool:
        """Whether they have the same speech, and at the same times if both have any."""
        return self.same_speech and self.likeness.same_times is not False
