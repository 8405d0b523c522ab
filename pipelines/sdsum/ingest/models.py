"""The story finder and the titler of `--model`. They are imported only when needed, as that is slow."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sdsum.storage.models import BUILTIN, load_model
from sdsum_core.inputs import Sentence, Stories

if TYPE_CHECKING:
    from sdsum_core.stories.finder import StoryFinder


class Models:
    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder  # None for the built-in model
        # The built-in model goes by its name, so that an upgrade recuts nothing.
        self.id = folder if folder in (None, BUILTIN) else load_model(folder).id

    @functools.cached_property
    def finder(self) -> StoryFinder:
        from sdsum_core.stories.finder import StoryFinder

        return StoryFinder(load_model(self.folder) if self.folder else None)

    def titles(self, stories: Sequence[Sequence[Sentence]]) -> list[str]:
        """Return the titles that `summarize` would make for these stories."""
        from sdsum_core.summarizer import Summarizer

        return Summarizer(load_model(self.folder)).titles(Stories.of(stories))
