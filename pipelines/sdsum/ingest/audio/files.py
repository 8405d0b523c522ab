"""Finds a recording's audio by its name, and measures its sentences in it."""

import functools
import importlib.util
from collections.abc import Callable, Sequence
from pathlib import Path

from sdsum.ingest.paths import names
from sdsum.input.listing import Scope
from sdsum.storage import File, absolute, is_local, storage_for
from sdsum_core.errors import UsageError
from sdsum_core.inputs import Sentence

type Measure = Callable[[Sequence[Sentence]], list[Sentence]]


class Audio:
    def __init__(self, path: str, transcripts: Sequence[str]) -> None:
        if not importlib.util.find_spec("soundfile"):
            raise UsageError("--audio needs the soundfile package; install sdsum with its `audio` extra")
        self._path = path
        files = Scope.of([path], names.AUDIO_SUFFIXES).files()
        self._files = names.ByStem((file.path, file) for file in files)
        self._transcripts = names.ByStem((path, names.folders(path)) for path in transcripts)
        # One audio file for one transcript needs no matching name.
        named = len(transcripts) == 1 and files[0].path == absolute(path)
        self._only = {transcripts[0]: files} if named else {}

    def matches(self, recording: str) -> list[File]:
        """Return the audio of the recording's stem, but none that fits a transcript in another folder too."""
        folder = names.folders(recording)
        return self._only.get(recording) or [
            file
            for file in self._files.nearest(recording)
            if set(self._transcripts.nearest(file.path)) <= {folder}
        ]

    def measured(self, recording: str) -> tuple[str, Measure]:
        """Return the audio's address, and a function that adds its features to a story's sentences."""
        from sdsum.ingest.audio.acoustics import contours_of, with_acoustics

        found = [file.path for file in self.matches(recording)]
        if not found:
            raise ValueError(
                f"{self._path} has no audio named {names.stem(recording)} that is its alone; "
                "name the audio, and its folder where names repeat, as the transcript"
            )
        if len({names.parts(path) for path in found}) > 1:
            raise ValueError(
                f"its audio could be {found[0]} or {found[-1]}; name their folders as the transcripts' are"
            )
        path = min(found, key=lambda path: names.rank(path, names.AUDIO_SUFFIXES))
        with storage_for(path).open(path) as stream:
            measure = functools.partial(with_acoustics, contours=contours_of(stream, path))
        return Path(path).as_uri() if is_local(path) else path, measure
