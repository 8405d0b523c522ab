"""A day's programmes as one web page that needs no server."""

import datetime
from collections.abc import Sequence

from sdsum.views.media import media_link, seconds_text
from sdsum.views.pages import template
from sdsum.views.running_order import Programme


def day_page(date: datetime.date, programmes: Sequence[Programme], all_kinds: bool) -> str:
    def link(uri: str | None, start_s: float | None = None) -> str | None:
        found = media_link(uri)
        return f"{found}#t={seconds_text(start_s)}" if found and start_s is not None else found

    stories = [part for programme in programmes for part in programme.parts]
    return template("day.html").render(date=date, stories=stories, media_link=link)
