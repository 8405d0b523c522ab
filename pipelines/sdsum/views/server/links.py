"""The addresses in the server's pages. All are relative, so they hold under any proxy's path."""

from functools import cache
from urllib.parse import quote, urlencode

from sdsum.views.media import local_paths, seconds_text, web_link
from sdsum.views.server.media_folder import MediaFolder
from sdsum.views.stories import Line, ShownStory


class SiteLinks:
    """The links of one page. `words` are those that were searched for, which a story's page marks."""

    def __init__(self, folder: MediaFolder | None, words: str = "") -> None:
        self._folder = folder
        self._words = f"&{urlencode({'q': words})}" if words else ""
        self.media = cache(self._media)  # a page asks for each line, and the answer takes a look at the disk

    def _media(self, media_uri: str | None) -> str | None:
        name = self._folder.name_of(media_uri) if self._folder else None
        return f"media/{quote(name)}" if name else web_link(media_uri)

    def story(self, story: ShownStory) -> str:
        return f"story?date={story.row['broadcast_date']}&id={quote(story.id)}{self._words}"

    def moment(self, story: ShownStory, line: Line) -> str:
        """Return the story's page at a line. The time alone is ambiguous in a story of several recordings."""
        if line.index < 0:
            return self.story(story)
        return f"{self.story(story)}&t={seconds_text(line.start_s or 0)}#s{line.index}"

    def why_no_media(self, media_uri: str | None) -> str | None:
        """Return the name of the reason that media can't be played, for a page to explain; None if it can."""
        if self.media(media_uri):
            return None
        if not (media_uri or "").strip():
            return "unknown"
        if not local_paths(media_uri):
            return "unplayable"
        return "missing" if self._folder else "no folder"
