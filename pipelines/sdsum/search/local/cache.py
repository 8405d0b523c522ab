"""The folder that holds one dataset's index: where it is, who may read it, and whether it is whole."""

import fcntl
import hashlib
import json
import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tantivy

from sdsum.console import note
from sdsum.storage import is_local
from sdsum_core.errors import SdsumError

FORMAT = 2  # raise it when the index's fields or files change
_SILENT_WAIT_S = 2


@dataclass(frozen=True)
class Cache:
    dataset_root: str
    folder: Path

    @classmethod
    def of(cls, dataset_root: str) -> Cache:
        home = os.environ.get("XDG_CACHE_HOME", "")
        caches = Path(home if os.path.isabs(home) else Path.home() / ".cache", "sdsum", "search")
        root = os.path.realpath(dataset_root) if is_local(dataset_root) else dataset_root
        return cls(root, caches / hashlib.sha256(os.fsencode(root)).hexdigest()[:20])

    @property
    def index_folder(self) -> Path:
        return self.folder / "index"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Wait until no other process or thread works on this cache, and keep them out."""
        try:
            for folder in (self.folder.parent, self.folder, self.index_folder):
                folder.mkdir(0o700, parents=True, exist_ok=True)
                if folder.stat().st_uid != os.geteuid():
                    raise PermissionError(f"{folder} belongs to another user")
                folder.chmod(0o700)
            lock = os.open(self.folder / "lock", os.O_WRONLY | os.O_CREAT, 0o600)
        except OSError as error:
            raise SdsumError(
                f"the search index can't be kept ({error}); set XDG_CACHE_HOME to a folder of your own"
            ) from error
        try:
            _wait_for(lock)
            yield
        finally:
            os.close(lock)

    def checked_manifest(self, identity: str) -> dict[str, Any] | None:
        """Return the manifest if the index is this dataset's and its files are as they were written."""
        try:
            manifest = json.loads((self.folder / "manifest.json").read_bytes())
            return manifest if manifest == self._manifest(identity, list(manifest["files"])) else None
        except OSError, ValueError, KeyError, TypeError:
            return None

    def keep_only(self, identity: str, names: list[str]) -> None:
        """Record that these files are the index, in one atomic step, and then delete the others."""
        draft = self.folder / "manifest.draft"
        draft.touch(0o600)
        draft.write_text(json.dumps(self._manifest(identity, names)))
        draft.replace(self.folder / "manifest.json")
        for name in set(os.listdir(self.index_folder)).difference(names):
            path = self.index_folder / name
            (shutil.rmtree if path.is_dir() else os.unlink)(path)

    def close_to_others(self) -> None:
        for file in self.index_folder.iterdir():
            file.chmod(0o600)

    def delete_orphans(self) -> None:
        """Delete the indexes of local datasets that no longer exist."""
        for manifest in self.folder.parent.glob("*/manifest.json"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                root = json.loads(manifest.read_bytes())["dataset"]
                if is_local(root) and not os.path.exists(root):
                    shutil.rmtree(manifest.parent)

    def _manifest(self, identity: str, names: list[str]) -> dict[str, Any]:
        files = {name: (self.index_folder / name).stat() for name in names}
        return {
            "format": [FORMAT, tantivy.__version__],  # type: ignore[attr-defined]
            "dataset": self.dataset_root,
            "id": identity,
            "files": {name: [status.st_size, status.st_mtime_ns] for name, status in files.items()},
        }


def _wait_for(lock: int) -> None:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        notice = threading.Timer(_SILENT_WAIT_S, note, ["Waiting for another search to update the index."])
        notice.start()
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
        finally:
            notice.cancel()
