"""What every kind of storage offers: listing, reading, and atomic writes that can be conditional."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

from sdsum_core.errors import SdsumError

ANY_VERSION = "*"

type Enter = Callable[[str], bool]


def everywhere(folder: str) -> bool:
    return True


class File(NamedTuple):
    path: str
    size: int
    version: str  # differs whenever the content may differ


class ConflictError(Exception):
    """Someone else wrote the file after it was read."""


class StoreError(SdsumError):
    """An object store refused a request or did not answer. The run fails, since no file is at fault."""


class Storage(ABC):
    """A missing file or a fault of a local disk raises OSError; any other fault raises StoreError."""

    @abstractmethod
    def stat(self, path: str) -> File | None:
        """Return the file at `path`, or None if there is none."""

    @abstractmethod
    def walk(self, folder: str, prefix: str = "", enter: Enter = everywhere) -> Iterator[File]:
        """Yield the files at any depth under those entries of `folder` whose names start with `prefix`.

        A store that has real folders skips hidden ones, and those for which `enter` returns false.
        """

    @abstractmethod
    def open(self, path: str) -> BinaryIO: ...

    @abstractmethod
    def read(self, path: str) -> tuple[bytes, str] | tuple[None, None]:
        """Return the content and its version, or two Nones if there is no such file."""

    @abstractmethod
    def write(self, path: str, content: bytes, replacing: str | None = ANY_VERSION) -> None:
        """Write all or nothing; raise ConflictError unless the file is at that version (None: absent)."""

    @abstractmethod
    def delete(self, path: str, version: str) -> None:
        """Delete the file; raise ConflictError unless it is at that version."""
