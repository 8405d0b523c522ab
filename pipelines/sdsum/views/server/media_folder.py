"""The recordings that the server may hand out: audio and video files under one folder."""

import mimetypes
import os
from pathlib import Path

from sdsum.views.media import local_paths


class MediaFolder:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._given, self._root = Path(os.path.abspath(folder)), Path(folder).resolve()

    def file(self, name: str) -> Path | None:
        """Return the recording of this relative name. None if there is none, or a link or `..` leads out."""
        try:
            path = (self._root / name).resolve(strict=True)
        except OSError, ValueError:
            return None
        is_recording = path.is_file() and media_type(path) and os.access(path, os.R_OK)
        return path if is_recording and path.is_relative_to(self._root) and not os.path.isabs(name) else None

    def name_of(self, media_uri: str | None) -> str | None:
        """Return the relative name of the recording that a `media_uri` stands for, if it is here."""
        for written in local_paths(media_uri):
            for root in (self._given, self._root):
                name = os.path.relpath(root / written, root)
                if not name.startswith("../") and self.file(name):
                    return name
        return None


def media_type(path: Path) -> str | None:
    """Return the type of an audio or video file; None for any other file."""
    guessed, _ = mimetypes.guess_file_type(path)
    return guessed if guessed and guessed.startswith(("audio/", "video/")) else None
