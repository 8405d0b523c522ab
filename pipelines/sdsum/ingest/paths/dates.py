"""The broadcast date in a file's name or folders. This finds what may be a date; `cells.date` reads it."""

import contextlib
import datetime
import functools
import re
import unicodedata
from collections.abc import Iterator

from sdsum.ingest.paths import names
from sdsum.tables import cells
from sdsum_core.errors import UsageError

_YEAR = r"(?:19[2-9]|20\d)\d"  # so that 1900 is a time of day
_MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_NOT_AFTER_A_WORD = r"(?<!\d)(?!(?<=[a-z])\d\D)"  # the digit of `radio4` is no day
_OVERLAPPING = r"(?=({})(?!\d))"  # so that two readings that share a year are both found
_YEAR_FIRST = [
    re.compile(_OVERLAPPING.format(rf"(?<!\d){_YEAR}{rest}"), re.I)
    for rest in (r"([-_. ])\d\d?\2\d\d?", r"年\d\d?月\d\d?", rf"[-_. ]?{_MONTH_NAME}[-_. ]?\d\d?")
]
_YEAR_LAST = [
    re.compile(_OVERLAPPING.format(start + _YEAR), re.I)
    for start in (
        rf"{_NOT_AFTER_A_WORD}\d\d?([-_.])\d\d?\2",
        rf"{_NOT_AFTER_A_WORD}{_DAY}[-_. ]?{_MONTH_NAME}[-_. ]?",
        rf"(?<![a-z]){_MONTH_NAME}[-_. ]?{_DAY},?[-_. ]",
    )
]
_TIME = r"(?:t?\d{4}|t?\d{6})?"
_IN_DIGITS = re.compile(rf"(?<!\d)({_YEAR}\d{{4}}){_TIME}(?!\d)", re.I)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_FOLDER_KEY = re.compile(r"(?<=/)\w+=")  # as in `year=2024/month=09/day=25`
_FOLDERS = re.compile(
    rf"(?<=/)(?:{_YEAR}/)?(?:{_YEAR}[-_.]?\d\d/)?"  # `2024/2024-09/2024-09-25`
    rf"(?:({_YEAR})[-_./年]*(\d\d|\d(?!\d)|{_MONTH_NAME})[-_./月]*((?<!\d)\d|\d\d)日?|(\d\d?[-_.]\d\d?[-_.]{_YEAR}))(?=/)",
    re.I,
)
_DIRECTIVES = {
    "Y": r"\d{4}",
    "j": r"\d{3}",
    "b": "[a-z]{3}",
    "B": "[a-z]{3,9}",
    "a": "[a-z]{3}",
    "A": "[a-z]{6,9}",
    **dict.fromkeys("ymdHMS", r"\d\d"),
}
_REMEDY = "give --date, --date-pattern, or a rundown with a date column"


@functools.lru_cache(maxsize=1024)
def date_in(path: str) -> datetime.date:
    """Return the date in the file's name, or else that of its folders. Raise ValueError if in doubt."""
    in_folders = _date_of_folders(path)
    dates = set()
    for spelled in _candidates(unicodedata.normalize("NFKC", names.stem(path))):
        try:
            dates.add(_parsed(spelled))
        except cells.AmbiguousError as error:
            numbers = sorted(map(int, re.findall(r"\d+", spelled)))
            if not in_folders or numbers != sorted(in_folders.timetuple()[:3]):
                raise ValueError(f"the date in its name, {spelled}, {error}, or {_REMEDY}") from None
            dates.add(in_folders)
        except ValueError:
            continue  # a serial number
    if len(dates) == 1:
        return dates.pop()
    if in_folders and (in_folders in dates or not dates):
        return in_folders
    raise ValueError(
        f"its name has {'more than one date' if dates else 'no date such as 2024-03-25'}; {_REMEDY}"
    )


def date_or_none(path: str) -> datetime.date | None:
    try:
        return date_in(path)
    except ValueError:
        return None


def _candidates(name: str) -> Iterator[str]:
    name = _UUID.sub("/", name)
    year_first = [found.span(1) for pattern in _YEAR_FIRST for found in pattern.finditer(name)]
    yield from (name[start:stop] for start, stop in year_first)
    for pattern in _YEAR_LAST:
        for found in pattern.finditer(name):
            # In `2024-03-25-2000`, what follows the date is the time of day.
            if not any(start < found.start() < stop for start, stop in year_first):
                yield found[1]
    for word in re.findall(r"[a-zA-Z0-9]+", name):
        for found in _IN_DIGITS.finditer(word):
            if not _is_id(word[: found.start()], word[found.end() :]):
                yield found[1]


def _is_id(before: str, after: str) -> bool:
    """Return whether the letters and digits around eight digits make them part of a serial number."""
    if re.fullmatch(r"[0-9a-f]+", before + after, re.I):
        return bool((before and after) or re.search(r"\d", before + after))
    return bool(before and after and re.search(r"\d", before + after))


def _parsed(spelled: str) -> datetime.date:
    words = re.sub(r"(?<=\d)(?:st|nd|rd|th)|(?<=[a-z]{3})[a-z]+", "", spelled, flags=re.I)
    return cells.date(re.sub(r"_|(?<=\d)(?=[a-zA-Z])|(?<=[a-zA-Z])(?=\d)", " ", words))


def _date_of_folders(path: str) -> datetime.date | None:
    """Return the nearest date that folders spell and do nothing else: `backup-2025-01-05` dates nothing."""
    folders = _FOLDER_KEY.sub("", f"/{path.rpartition('/')[0]}/{names.stem(path)}/")
    for found in reversed(list(_FOLDERS.finditer(folders))):
        with contextlib.suppress(ValueError):
            return _parsed(" ".join(filter(None, found.groups())))
    return None


class DatePattern:
    """`--date-pattern`: `strptime`'s directives and `*`, looked for anywhere in a file's path."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._directives = re.findall(r"%(.?)", pattern)
        given = set(self._directives)
        whole = given & {"Y", "y"} and ("j" in given or ("d" in given and given & {"m", "b", "B"}))
        if not whole or given - _DIRECTIVES.keys() or len(given) < len(self._directives):
            raise UsageError(
                f"--date-pattern {pattern}: give the year (%Y or %y), the month (%m or %b) and the day (%d) "
                "once each, as in %d%m%y or news_%m-%d-%Y; %H, %M, %S and * may stand for other parts"
            )
        search = re.sub(r"%.|.", self._translated, pattern)
        self._search = re.compile(rf"(?=(?!(?<=\d)\d){search}(?!(?<=\d)\d))", re.I)

    def date_in(self, path: str) -> datetime.date:
        """Return the date in the name, or else in the nearest folder that fits the pattern."""
        layout = " ".join(f"%{directive}" for directive in self._directives)
        by_depth: dict[int, set[datetime.date]] = {}
        for found in self._search.finditer(path):
            with contextlib.suppress(ValueError):
                date = datetime.datetime.strptime(" ".join(found.groups()), layout).date()
                by_depth.setdefault(path.count("/", 0, found.start()), set()).add(date)
        if not by_depth:
            raise ValueError(f"its path has no date like --date-pattern {self._pattern}")
        if len(dates := by_depth[max(by_depth)]) > 1:
            raise ValueError(f"its path has more than one date like {self._pattern}; add the text beside it")
        return dates.pop()

    def _translated(self, token: re.Match[str]) -> str:
        if not token[0].startswith("%"):
            return "[^/]*?" if token[0] == "*" else re.escape(token[0])
        before, after = token.string[: token.start()], token.string[token.end() :]
        if token[0] in ("%d", "%m") and not re.search("%.$", before) and not after.startswith("%"):
            return r"((?<!\d)\d(?!\d)|\d\d)"  # set off from other numbers, it may lack its zero
        return f"({_DIRECTIVES[token[0][1]]})"
