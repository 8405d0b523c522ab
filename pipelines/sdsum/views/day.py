"""A day's programmes as one web page that needs no server."""

import datetime
from collections.abc import Sequence

from sdsum.views.media import media_link, seconds_text
from sdsum.views.pages import template
from sdsum.views.running_order import Programme
from sdsum.views.stories import Line, ShownStory


class FileLinks:
    """The links of a page on disk. `server.links.SiteLinks` has the same methods."""

    def media(self, media_uri: str | None) -> str | None:
        return media_link(media_uri)

    def story(self, story: ShownStory) -> None:
        """There is no page for a story."""

    def moment(self, story: ShownStory, line: Line) -> str | None:
        """Return the media at a line's second, for a browser that runs no script."""
        link = media_link(line.media_uri)
        return link and f"{link}#t={seconds_text(line.start_s or 0)}"


def day_page(date: datetime.date, programmes: Sequence[Programme], all_kinds: bool) -> str:
    parts = [part for programme in programmes for part in programme.parts]
    return template("day.html").render(
        date=date, programmes=programmes, parts=parts, all_kinds=all_kinds, links=FileLinks()
    )
