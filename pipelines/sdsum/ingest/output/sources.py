"""What a run knows of the transcripts on disk."""

from dataclasses import dataclass, field

from sdsum.ingest.output.stored import Header
from sdsum.ingest.paths.dates import date_or_none
from sdsum.storage import storage_for


@dataclass
class Sources:
    """The transcripts of this run, by their real paths."""

    digests: dict[str, str] = field(default_factory=dict)  # of their content
    written: set[str] = field(default_factory=set)  # those that are stored by now

    def is_gone(self, header: Header) -> bool:
        """Return whether the transcript is no longer at its path.

        Other content counts as that only under a dated name, since `latest.srt` changes every day.
        """
        if header.source in self.digests:
            return self.has_changed(header) and bool(date_or_none(header.source))
        try:
            return not storage_for(header.source).stat(header.source)
        except OSError:
            return False

    def has_changed(self, header: Header) -> bool:
        """Return whether this run found other content at the transcript's path."""
        return self.digests.get(header.source, header.digest) != header.digest
