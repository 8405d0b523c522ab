"""A day's stories as one web page."""

import datetime
from collections.abc import Sequence

from sdsum.views.media import media_link
from sdsum.views.pages import template
from sdsum.views.stories import ShownStory


def day_page(date: datetime.date, stories: Sequence[ShownStory]) -> str:
    return template("day.html").render(date=date, stories=stories, media_link=media_link)
