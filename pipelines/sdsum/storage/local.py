"""Storage on a local disk or a shared mount."""

import fcntl
import os
import re
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO

from sdsum.storage.base import ANY_VERSION, ConflictError, Enter, File, Storage, everywhere

WORK_FOLDER = "_work"
_DRAFT = re.compile(r"[0-9a-f]{32}\.draft")


@dataclass(frozen=True)
class LocalStorage(Storage):
    """A disk or a shared mount. Files are written in `root/_work` and renamed into place."""

    root: str

    def stat(self, path: str) -> File | None:
        try:
            status = os.stat(path)
        except FileNotFoundError, NotADirectoryError:
            return None
        return _file(path, status) if stat.S_ISREG(status.st_mode) else None

    def walk(self, folder: str, prefix: str = "", enter: Enter = everywhere) -> Iterator[File]:
        if os.path.isdir(folder):
            yield from _walk(folder, prefix, enter, ancestors=frozenset())

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    def read(self, path: str) -> tuple[bytes, str] | tuple[None, None]:
        try:
            with open(path, "rb") as stream:
                version = _file(path, os.fstat(stream.fileno())).version
                return stream.read(), version
        except FileNotFoundError, NotADirectoryError:
            return None, None

    def write(self, path: str, content: bytes, replacing: str | None = ANY_VERSION) -> None:
        draft = f"{self.root}/{WORK_FOLDER}/{uuid.uuid4().hex}.draft"
        try:
            with _opened(draft) as descriptor:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                rest = memoryview(content)
                while rest:
                    rest = rest[os.write(descriptor, rest) :]
                os.fsync(descriptor)  # or a power cut could leave the new name on an empty file
                with self._unchanged(path, replacing):
                    if replacing in (None, ANY_VERSION):
                        _make_parent(path)
                    os.replace(draft, path)
        except BaseException as error:
            with suppress(OSError):
                os.unlink(draft)
            if isinstance(error, OSError):
                raise OSError(error.errno, error.strerror, path) from error
            raise

    def delete(self, path: str, version: str) -> None:
        with self._unchanged(path, version):
            os.unlink(path)
            with suppress(OSError):
                os.rmdir(os.path.dirname(path))

    def clear_drafts(self) -> None:
        """Remove the unfinished files of killed runs, and nothing else that `_work` may hold."""
        folder = f"{self.root}/{WORK_FOLDER}"
        for name in filter(_DRAFT.fullmatch, os.listdir(folder) if os.path.isdir(folder) else ()):
            with suppress(FileNotFoundError, BlockingIOError), open(f"{folder}/{name}", "r+b") as draft:
                fcntl.flock(draft, fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails while it is being written
                os.unlink(draft.name)

    @contextmanager
    def _unchanged(self, path: str, version: str | None) -> Iterator[None]:
        with _opened(f"{self.root}/_write.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if version != ANY_VERSION:
                found = self.stat(path)
                if (found.version if found else None) != version:
                    raise ConflictError(path)
            yield


@contextmanager
def _opened(path: str) -> Iterator[int]:
    """Yield a descriptor to write to, with few system calls: a backfill writes thousands of files."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
    except FileNotFoundError:
        _make_parent(path)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _make_parent(path: str) -> None:
    try:
        os.mkdir(os.path.dirname(path))
    except FileExistsError, FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)


def _file(path: str, status: os.stat_result) -> File:
    # The change time gives away a rewrite that kept the size and the modification time.
    return File(path, status.st_size, f"{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}")


def _walk(folder: str, prefix: str, enter: Enter, ancestors: frozenset[tuple[int, int]]) -> Iterator[File]:
    with os.scandir(folder) as entries:
        paths = [entry.path for entry in entries if entry.name.startswith(prefix) and entry.name[0] != "."]
    for path in paths:
        try:
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                yield _file(path, status)
            elif stat.S_ISDIR(status.st_mode) and enter(path):
                inode = (status.st_dev, status.st_ino)
                if inode not in ancestors:  # links may lead in a circle
                    yield from _walk(path, "", enter, ancestors | {inode})
        except FileNotFoundError:
            if os.path.islink(path):  # listed, so that reading it fails aloud
                yield File(path, 0, "broken link")
