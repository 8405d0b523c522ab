"""A day's programmes as one web page that needs no server."""

import base64
import datetime
import gzip
from collections.abc import Sequence
from functools import cache

from sdsum.views.media import media_link, seconds_text
from sdsum.views.pages import template
from sdsum.views.running_order import Programme
from sdsum.views.stories import Line, ShownStory

# A day with more has its transcripts compressed, so that the page is small and opens at once.
MOST_PLAIN_SENTENCES = 5000


class FileLinks:
    """The links of a page on disk. `server.links.SiteLinks` has the same methods."""

    def __init__(self) -> None:
        self.media = cache(media_link)

    def story(self, story: ShownStory) -> None:
        """There is no page for a story."""

    def moment(self, story: ShownStory, line: Line) -> str | None:
        """Return the media at a line's second, for a browser that runs no script."""
        link = self.media(line.media_uri)
        return link and f"{link}#t={seconds_text(line.start_s or 0)}"


def day_page(date: datetime.date, programmes: Sequence[Programme], all_kinds: bool) -> str:
    parts = [part for programme in programmes for part in programme.parts]
    is_long = len(parts) > 1 and sum(len(part.transcript) for part in parts) > MOST_PLAIN_SENTENCES
    return template("day.html").render(
        date=date,
        programmes=programmes,
        parts=parts,
        all_kinds=all_kinds,
        links=FileLinks(),
        compressed=_compressed if is_long else None,
    )


def _compressed(html: str) -> str:
    return base64.b64encode(gzip.compress(html.encode(errors="backslashreplace"), mtime=0)).decode()
