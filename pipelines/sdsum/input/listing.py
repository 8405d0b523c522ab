"""Files, folders and globs to the files they stand for."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from sdsum.storage import File, absolute, is_local, storage_for
from sdsum.tables import workbooks
from sdsum_core.errors import UsageError

AVRO = (".avro",)
AVRO_AND_TABLES = (".avro", ".csv", ".tsv", ".jsonl", ".ndjson", *workbooks.SUFFIXES)

_WILDCARD = re.compile(r"[*?[]")
# What writers keep beside their output: Hadoop's, Beam's, a spreadsheet's and our own working files.
_HIDDEN = re.compile(r"/(\.|~\$|(_temporary|_rejects|beam-temp-[^/]*)/|_(SUCCESS|[a-z]+\.lock)$)")
_WORKING = re.compile(r"/(_temporary|_SUCCESS|_[a-z]+\.lock|beam-temp-[^/]*-[0-9a-f]{32})$")


@dataclass(frozen=True)
class Place:
    """One INPUT: a file or folder, and the parts of a glob below it."""

    base: str
    parts: tuple[str, ...] = ()

    @classmethod
    def of(cls, given: str | os.PathLike[str]) -> Self:
        if not os.fspath(given):
            raise UsageError("a path is empty; give a file, a folder or a glob")
        path = absolute(given)
        parts = path.split("/")
        for count, part in enumerate(parts):
            # A name such as `news [2024]` is only a glob if there is nothing of that name.
            if _WILDCARD.search(part) and not _exists("/".join(parts[: count + 1])):
                return cls("/".join(parts[:count]), tuple(parts[count:]))
        return cls(path)

    def __str__(self) -> str:
        return "/".join([self.base, *self.parts])

    def covers(self, path: str, suffixes: tuple[str, ...]) -> bool:
        """Return whether a file belongs. In a folder it needs a suffix; if named or matched, it does not."""
        if not path.startswith(self.base + "/"):
            return path == self.base and not self.parts
        below, suffixed = path[len(self.base) :], path.lower().endswith(suffixes)
        if _HIDDEN.search(below):
            return False
        wildcards = "/".join(self.parts)
        if self.parts[-1:] not in ((), ("**",)) and _pattern(wildcards).fullmatch(below[1:]):
            return True
        return suffixed and (not self.parts or bool(_pattern(f"{wildcards}/**").fullmatch(below[1:])))

    def may_hold_files_in(self, folder: str) -> bool:
        for name, part in zip(folder[len(self.base) + 1 :].split("/"), self.parts, strict=False):
            if "**" in part:
                break
            if not _pattern(part).fullmatch(name):
                return False
        return True


def _is_rooted(wildcards: str) -> bool:
    return wildcards.startswith("/") or not is_local(wildcards)


def _exists(path: str) -> bool:
    return os.path.lexists(path) if is_local(path) else storage_for(path).stat(path) is not None


@cache
def _pattern(wildcards: str) -> re.Pattern[str]:
    """Return a glob's pattern: `*` stays within one name, and `**` is any number of folders, or none."""
    wildcards = re.sub(r"\*\*(?=[^/])", "**/*", wildcards)  # Beam's way to write `**/*.avro`
    return re.compile(glob.translate(wildcards, recursive=True, include_hidden=True, seps="/"))


@dataclass(frozen=True)
class Scope:
    """The files that a run is about, whether or not they are there now."""

    places: tuple[Place, ...] = ()
    suffixes: tuple[str, ...] = AVRO
    exclude: tuple[str, ...] = ()
    postponed: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, paths: Iterable[str | os.PathLike[str]], suffixes: tuple[str, ...], exclude: Iterable[str] = ()
    ) -> Self:
        globs = (absolute(one) if one.startswith(("./", "../")) else one.rstrip("/") for one in exclude)
        places = tuple(map(Place.of, paths))
        # A shell expands `archive/*` to the working files too.
        wanted = tuple(place for place in places if not _WORKING.search(str(place)))
        return cls(wanted or places, suffixes, tuple(globs))

    def covers(self, path: str) -> bool:
        return path not in self.postponed and any(
            place.covers(path, self.suffixes) and not self._excludes(place, path) for place in self.places
        )

    def vouches_for(self, path: str) -> bool:
        """Return whether the file would be listed if it existed. Behind a broken link it would not."""
        folders = Path(path).parents if is_local(path) else ()
        return self.covers(path) and not any(
            folder.is_symlink() and not folder.exists() for folder in folders
        )

    def _excludes(self, place: Place, path: str) -> bool:
        """Return whether a glob matches the end of the path, or of a folder between it and the INPUT."""
        while self.exclude:
            if any(_pattern(one if _is_rooted(one) else f"**/{one}").fullmatch(path) for one in self.exclude):
                return True
            path = path.rpartition("/")[0]
            if len(path) <= len(place.base):
                break
        return False

    def postponing(self, paths: Iterable[str]) -> Self:
        return replace(self, postponed=frozenset(paths))

    def files(self, may_be_empty: bool = False) -> list[File]:
        """Return the files in order of path. An INPUT that has none, excluded or not, is an error."""
        found: dict[str, File] = {}
        for place in self.places:
            passed_over: list[str] = []
            files = list(self._files_of(place, passed_over))
            is_working = self.places[1:] and os.path.basename(place.base)[:1] == "_" and _exists(place.base)
            if not (files or passed_over or may_be_empty or is_working):
                raise UsageError(f"{place}: {self._why_empty(place)}")
            found |= {
                f.path: f for f in files if f.path not in self.postponed and not self._excludes(place, f.path)
            }
        return sorted(found.values())

    def _files_of(self, place: Place, passed_over: list[str]) -> Iterator[File]:
        def enter(folder: str) -> bool:
            if self._excludes(place, folder):
                passed_over.append(folder)
                return False
            return place.may_hold_files_in(folder)

        storage = storage_for(place.base or "/")
        if not place.parts and (file := storage.stat(place.base)):
            return iter([file])
        prefix = _WILDCARD.split(place.parts[0])[0] if place.parts else ""
        walked = storage.walk(place.base or "/", prefix, enter)
        return (file for file in walked if place.covers(file.path, self.suffixes))

    def _why_empty(self, place: Place) -> str:
        if place.parts:
            return "no file matches this glob"
        if is_local(place.base) and not os.path.isdir(place.base):
            return "no such file or folder"
        return f"no {' or '.join(self.suffixes)} file is there; for files named otherwise, give a glob"
