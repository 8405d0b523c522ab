"""The options of an ingest, and the digests by which a later one sees that they changed."""

import datetime
import functools
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sdsum.ingest.audio.files import Audio
from sdsum.ingest.models import Models
from sdsum.ingest.paths import dates
from sdsum.ingest.paths.media_urls import MediaUrl
from sdsum.ingest.rundown import Rundown, Slot

# Without one of these, a changed transcript would lose something that it was given before.
MUST_BE_REPEATED = frozenset({"--rundown", "--audio", "--channel", "--programme", "--media-url"})
# Only these, and the content, decide where a recording is cut.
CUTTING = frozenset({"--rundown", "--stories", "--model", "--encoding"})


@dataclass(frozen=True)
class Options:
    encoding: str = "utf-8"
    date: datetime.date | None = None
    date_pattern: dates.DatePattern | None = None
    channel: str | None = None
    programme: str | None = None
    rundown: Rundown | None = None
    audio: Audio | None = None
    media_url: MediaUrl | None = None
    stories: str | None = None  # "auto" or "whole"; None, when left out, cuts only new and changed files
    models: Models = field(default_factory=Models)
    treat_as: str | None = None  # "repeat" or "correction"
    force: bool = False

    @functools.cached_property
    def rundown_digest(self) -> str | None:
        return digest_of(self.rundown.rows) if self.rundown else None

    def slots(self, recording: str) -> list[Slot]:
        return self.rundown.slots(recording) if self.rundown else []

    def date_of(self, path: str) -> datetime.date:
        """Return the date of a file whose rundown gives none, or raise ValueError."""
        return self.date or (self.date_pattern.date_in if self.date_pattern else dates.date_in)(path)

    def date_or_none(self, path: str) -> datetime.date | None:
        try:
            return self.date_of(path)
        except ValueError:
            return None

    def digests(self, path: str, recordings: Sequence[str], is_table: bool) -> dict[str, str]:
        """Return, for each option that bears on this file, a digest of what it gives the file."""
        slots = [self.slots(recording) for recording in recordings]
        cut_here = not is_table and not all(slots)
        given = {
            "--date": (self.date or self.date_pattern) and self.date_or_none(path),
            "--encoding": self.encoding != "utf-8" and self.encoding,
            "--channel": self.channel,
            "--programme": self.programme,
            "--rundown": [slot._replace(line=0) for listed in slots for slot in listed],
            "--audio": self.audio and [file for one in recordings for file in self.audio.matches(one)],
            "--media-url": self.media_url and self.media_url.template,
            "--stories": cut_here and (self.stories or (self.models.id and "auto")),
            "--model": cut_here and self.stories != "whole" and self.models.id,
        }
        return {name: digest_of(value) for name, value in given.items() if value}


def digest_of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def changed_options(given: Mapping[str, str], earlier: Mapping[str, str]) -> set[str]:
    """Return the names of the options that differ from before. One that is left out changes nothing."""
    before = {"--stories": digest_of("whole"), **earlier}  # format 1 kept every recording whole
    changed = {name for name, value in given.items() if before.get(name) != value}
    return changed - {"--stories", "--model"} if "--rundown" in earlier else changed
