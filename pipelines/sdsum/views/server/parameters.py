"""The values in a request's address. A wrong one raises UsageError, worded for the reader."""

import datetime

from starlette.requests import Request

from sdsum.tables import cells
from sdsum.views.plain import known_time
from sdsum_core.errors import UsageError


def date_in(text: str) -> datetime.date:
    try:
        return cells.date(text)
    except ValueError as error:
        raise UsageError(f"{text!r} {error}") from None


def optional_date(request: Request, name: str) -> datetime.date | None:
    text = request.query_params.get(name, "").strip()
    return date_in(text) if text else None


def page_number(request: Request) -> int:
    text = request.query_params.get("page") or "1"
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise UsageError(f"{text!r} is not a page number")
    return int(text)


def seconds(request: Request) -> float | None:
    """Return the moment that `t` names, as seconds or a time code."""
    text = request.query_params.get("t", "").strip()
    try:
        return known_time(cells.seconds(text)) if text else None
    except ValueError as error:
        raise UsageError(f"the time {text!r} {error}") from None
