"""Faults of the input, which set a file, a record or a story aside and let the run go on."""

from datetime import date
from typing import NamedTuple


class BadFileError(Exception):
    """The whole file is set aside. The message is the reason, without the file's name."""


class UnfinishedFileError(BadFileError):
    """The file ends early, perhaps because it is still being written."""


class ForeignFileError(BadFileError):
    """The file is sound, but holds something else than was asked for."""


class Reject(NamedTuple):
    """Input that was set aside: a story, or with no `story_id`, a file or some of its records."""

    file: str
    reason: str
    broadcast_date: date | None = None
    story_id: str | None = None

    def __str__(self) -> str:
        story = f"story {self.broadcast_date}/{self.story_id}" if self.story_id else ""
        return ": ".join(part for part in (self.file, story, self.reason) if part)
