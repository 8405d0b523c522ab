"""Paths: their stems and endings, and which of them stand for the same recording."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from sdsum.storage import is_local

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUBTITLE_SUFFIXES = (".vtt", ".srt", ".ttml", ".dfxp", ".itt", ".xml", ".stl", ".scc", ".ass", ".ssa")
# From the format that tells the most to the one that tells the least.
TRANSCRIPT_SUFFIXES = (*JSON_SUFFIXES, ".ctm", *SUBTITLE_SUFFIXES, ".sbv", ".csv", ".tsv", ".lrc", ".txt")
AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".aiff", ".aif", ".sph", ".w64", ".caf")
_VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov", ".mxf", ".ts", ".webm", ".mpg", ".avi")
MEDIA_SUFFIXES = (*AUDIO_SUFFIXES, ".m4a", ".aac", ".wma", ".mp2", *_VIDEO_SUFFIXES)

_ENDING = "|".join(map(re.escape, TRANSCRIPT_SUFFIXES + MEDIA_SUFFIXES))
_ENDINGS = re.compile(rf"(?<=.)(?:{_ENDING}){{1,2}}$", re.I)
_LANGUAGE_ENDING = re.compile(r"\.[a-z]{2}(-[a-z]+)?$")


def stem(path: str) -> str:
    """Return the name without folders and endings; `news.wav.json` is how whisper.cpp names its output."""
    return _ENDINGS.sub("", re.split(r"[/\\]", path)[-1])


def suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def rank(path: str, suffixes: tuple[str, ...] = TRANSCRIPT_SUFFIXES) -> int:
    """Return the place of the file's ending among `suffixes`; other endings come last."""
    return suffixes.index(suffix(path)) if suffix(path) in suffixes else len(suffixes)


def slug(path: str) -> str:
    """Return the stem in a form that is safe in a file's name and a story's id."""
    safe = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", stem(path)))
    return safe.strip("._-")[:60] or "transcript"


def file_ids(path: str) -> Iterator[str]:
    """Yield the file's stem with a hash of its path; then with further hashes, in case that id is taken."""
    seed = path
    while True:
        seed = hashlib.sha256(seed.encode(errors="surrogateescape")).hexdigest()
        yield f"{slug(path)}-{seed[:8]}"


def parts(path: str) -> tuple[str, ...]:
    """Return the path's folders and its stem, in lower case."""
    folded = unicodedata.normalize("NFC", path).casefold()
    return (*(folder for folder in re.split(r"[/\\]", folded)[:-1] if folder.strip(".")), stem(folded))


def folders(path: str) -> tuple[str, ...]:
    return parts(path)[:-1]


def folded_stem(path: str) -> str:
    return parts(path)[-1]


def tails(path: str) -> list[tuple[str, ...]]:
    """Return the ways to name a file, from its whole path to its stem; then those of `news.en` as `news`."""
    *above, name = parts(path)
    names = dict.fromkeys([name, _LANGUAGE_ENDING.sub("", name)])
    return [(*above[depth:], one) for one in names for depth in range(len(above) + 1)]


def real_path(path: str) -> str:
    """Return the path with links to folders resolved, so that a file has one path by any route."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if is_local(path) else path


def shown(path: str) -> str:
    """Return the path as messages show it: from the working folder, if it is inside that."""
    return path.removeprefix(os.getcwd() + "/")


class ByStem[T]:
    """Values that are stored under a path, and looked up by another path of the same stem."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_tail: dict[tuple[str, ...], list[T]] = defaultdict(list)
        for path, entry in entries:
            named = parts(path)
            for depth in range(len(named)):
                self._by_tail[named[depth:]].append(entry)

    def nearest(self, path: str) -> list[T]:
        """Return those of the same stem that also share the most folders with the end of the path."""
        return next((self._by_tail[tail] for tail in tails(path) if tail in self._by_tail), [])
