"""Files on a local disk or on any Beam file system. Local paths never import Beam."""

import os
import re

from sdsum.storage.base import ANY_VERSION, ConflictError, File, Storage, StoreError
from sdsum.storage.local import LocalStorage
from sdsum.storage.retrying import retrying

__all__ = [
    "ANY_VERSION",
    "ConflictError",
    "File",
    "Storage",
    "StoreError",
    "absolute",
    "is_local",
    "retrying",
    "storage_for",
]


def is_local(path: str) -> bool:
    return not re.match(r"[a-zA-Z][-a-zA-Z0-9+.]*://", path)


def absolute(path: str | os.PathLike[str]) -> str:
    """Return the spelling of a path that means the same to every run and every worker."""
    path = os.fspath(path)
    return os.path.abspath(path) if is_local(path) else path.rstrip("/")


def storage_for(path: str) -> Storage:
    """Return the storage of `path` and what is under it. Only a dataset's root should be written through."""
    if is_local(path):
        return LocalStorage(path)
    from sdsum.storage.remote import remote_storage

    return remote_storage(path)
