"""What a file's name tells: its date, and which rundown rows and audio belong to it."""

import datetime
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from sdsum.ingest.transcripts import SUFFIXES
from sdsum.tables import cells

AUDIO_SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".aiff", ".aif", ".sph", ".w64", ".caf")
_MEDIA_SUFFIXES = (
    ".m4a",
    ".aac",
    ".wma",
    ".mp2",
    ".mp4",
    ".mkv",
    ".mov",
    ".mxf",
    ".ts",
    ".webm",
    ".mpg",
    ".avi",
)
_ENDINGS = re.compile(
    rf"(?<=.)(?:{'|'.join(map(re.escape, SUFFIXES + AUDIO_SUFFIXES + _MEDIA_SUFFIXES))}){{1,2}}$", re.I
)
_LANGUAGE_ENDING = re.compile(r"\.[a-z]{2}(-[a-z]+)?$")
_YEAR = r"(?:19|20)\d\d"
_SPELLINGS = [
    rf"{_YEAR}([-_. ])\d\d?\1\d\d?",
    rf"{_YEAR}年\d\d?月\d\d?",
    rf"\d\d?([-_.])\d\d?\2{_YEAR}(?![-_.]\d\d[-_.]\d\d(?!\d))",
    rf"\d\d?[-_ ]?[a-z]{{3,9}}[-_ ]?{_YEAR}",
]
_DIGITS_ONLY = rf"{_YEAR}\d{{4}}(?=(?:\d{{4}}|\d{{6}})?(?!\d))"  # the time of day may follow
_DATE = re.compile(rf"(?<!\d)(?:(?:{'|'.join(_SPELLINGS)})(?!\d)|{_DIGITS_ONLY})", re.I)

T = TypeVar("T")


def stem(path: str) -> str:
    """The name without its folders and endings; `news.wav.json` is how whisper.cpp names its output."""
    return _ENDINGS.sub("", re.split(r"[/\\]", path)[-1])


def suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def rank(path: str, suffixes: tuple[str, ...]) -> int:
    return suffixes.index(suffix(path)) if suffix(path) in suffixes else len(suffixes)


def slug(path: str) -> str:
    """The stem, made fit for the name of a file that `summarize` will not pass over."""
    return (
        re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", stem(path))).strip("._-")[:60] or "transcript"
    )


def date_in(name: str) -> datetime.date:
    dates = set()
    for found in _DATE.finditer(name):
        spelled = re.sub(r"_|(?<=\d)(?=[a-zA-Z])|(?<=[a-zA-Z])(?=\d)", " ", found[0])
        try:
            dates.add(cells.date(spelled))
        except cells.AmbiguousError as error:
            raise ValueError(f"the date in its name, {found[0]}, {error}, or give --date") from None
        except ValueError:
            continue  # a serial number
    if len(dates) != 1:
        problem = "more than one date" if dates else "no date such as 2024-03-25"
        raise ValueError(f"its name has {problem}; give --date, or a rundown with a date column")
    return dates.pop()


class Namesakes[T]:
    """Things filed under a path, found by another path of the same stem. Case and endings do not count."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_tail: dict[tuple[str, ...], list[T]] = defaultdict(list)
        for path, entry in entries:
            named = parts(path)
            for depth in range(len(named)):
                self._by_tail[named[depth:]].append(entry)

    def nearest(self, path: str) -> list[T]:
        """Those that also share the most folders with the end of the path."""
        return next((self._by_tail[tail] for tail in tails(path) if tail in self._by_tail), [])


def parts(path: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFC", path).casefold()
    return (*(folder for folder in re.split(r"[/\\]", folded)[:-1] if folder.strip(".")), stem(folded))


def tails(path: str) -> list[tuple[str, ...]]:
    """The ways to name a file, from the fullest to its bare stem; then the same for `news.en` as `news`."""
    *folders, name = parts(path)
    names = dict.fromkeys([name, _LANGUAGE_ENDING.sub("", name)])
    return [(*folders[depth:], one) for one in names for depth in range(len(folders) + 1)]
