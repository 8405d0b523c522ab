"""Files, folders and globs to the files they stand for."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from sdsum.storage import File, absolute, is_local, storage_for
from sdsum_core.errors import UsageError

AVRO = (".avro",)
AVRO_AND_TABLES = (".avro", ".csv", ".tsv", ".jsonl", ".ndjson")

_WILDCARD = re.compile(r"[*?[]")
_HIDDEN = re.compile(r"/(\.|_temporary/|_rejects/|_SUCCESS$|beam-temp-)")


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
        """A file that is named or matched counts whatever it is called; one in a folder, by its suffix."""
        if not path.startswith(self.base + "/"):
            return path == self.base and not self.parts
        below, suffixed = path[len(self.base) :], path.lower().endswith(suffixes)
        if _HIDDEN.search(below):
            return False
        match = _pattern("".join(f"/{part}" for part in self.parts), "(/.*)?").fullmatch(below)
        return bool(match and (suffixed or not (match[1] or self.parts[-1] == "**")))

    def may_hold_files_in(self, folder: str) -> bool:
        for name, part in zip(folder[len(self.base) + 1 :].split("/"), self.parts, strict=False):
            if "**" in part:
                break
            if not _pattern(part).fullmatch(name):
                return False
        return True


def _exists(path: str) -> bool:
    return os.path.lexists(path) if is_local(path) else storage_for(path).stat(path) is not None


@cache
def _pattern(glob: str, tail: str = "") -> re.Pattern[str]:
    """`*` stays within one name; `**` stands for any number of folders, none included."""

    def translated(match: re.Match[str]) -> str:
        token = match[0]
        if len(token) > 2 and token[0] == "[":
            members = re.escape(token[1:-1].removeprefix("!")).replace(r"\-", "-")
            return f"[{'^/' * (token[1] == '!')}{members}]"
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(token) or re.escape(token)

    try:
        return re.compile(re.sub(r"\*\*/|\*\*|\[!?+[^]/]+]|.", translated, glob, flags=re.S) + tail, re.S)
    except re.error as error:
        raise UsageError(f"{glob}: not a glob ({error.msg})") from None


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
        globs = (absolute(glob) if glob.startswith(("./", "../")) else glob.rstrip("/") for glob in exclude)
        return cls(tuple(map(Place.of, paths)), suffixes, tuple(globs))

    def covers(self, path: str) -> bool:
        return path not in self.postponed and any(
            place.covers(path, self.suffixes) and not self._excludes(place, path) for place in self.places
        )

    def vouches_for(self, path: str) -> bool:
        """Whether the file would be listed if it were there: not so behind a link to an unmounted disk."""
        folders = Path(path).parents if is_local(path) else ()
        return self.covers(path) and not any(
            folder.is_symlink() and not folder.exists() for folder in folders
        )

    def _excludes(self, place: Place, path: str) -> bool:
        """A glob may match the end of the path, or of any folder on the way down from the INPUT."""
        while self.exclude:
            if any(_pattern(f"**/{glob}").fullmatch(path) for glob in self.exclude):
                return True
            path = path.rpartition("/")[0]
            if len(path) <= len(place.base):
                break
        return False

    def postponing(self, paths: Iterable[str]) -> Self:
        return replace(self, postponed=frozenset(paths))

    def files(self, may_be_empty: bool = False) -> list[File]:
        """In order of path. A place that has no files, excluded or not, is taken for a mistake."""
        found: dict[str, File] = {}
        for place in self.places:
            passed_over: list[str] = []
            files = list(self._files_of(place, passed_over))
            if not (files or passed_over or may_be_empty):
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
