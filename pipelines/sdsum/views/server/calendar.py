"""Which dates the archive has, laid out as months."""

import calendar
import datetime
from bisect import bisect_left, bisect_right
from collections.abc import Collection
from typing import NamedTuple


class Month(NamedTuple):
    first: datetime.date
    weeks: list[list[datetime.date | None]]  # from Monday; None for the days of other months

    @classmethod
    def of(cls, year: int, month: int) -> Month:
        weeks = calendar.Calendar().monthdayscalendar(year, month)
        days = [[datetime.date(year, month, day) if day else None for day in week] for week in weeks]
        return cls(datetime.date(year, month, 1), days)


def months_of(year: int, dates: Collection[datetime.date]) -> list[Month]:
    """Return a year's months, from the first that has one of the dates to the last."""
    months = [date.month for date in dates if date.year == year]
    return [Month.of(year, month) for month in range(min(months), max(months) + 1)] if months else []


def neighbours(
    date: datetime.date, dates: Collection[datetime.date]
) -> tuple[datetime.date | None, datetime.date | None]:
    """Return the nearest of the sorted dates before this one, and after it."""
    ordered = list(dates)
    before, after = bisect_left(ordered, date), bisect_right(ordered, date)
    return ordered[before - 1] if before else None, ordered[after] if after < len(ordered) else None
