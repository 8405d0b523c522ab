"""What a transcript tells beside its words: punctuation, pauses, speakers, pitch and position."""

import numpy as np
from numpy.typing import ArrayLike

from sdsum_core.arrays import Floats
from sdsum_core.inputs import Stories
from sdsum_core.stories.units import Units

_CLOSERS = " \"'”’」』)）]】"
_ENDINGS = (".。．…", "?？", "!！", ",，、;；", ":：")
_ENDING_OF = {mark: number for number, marks in enumerate(_ENDINGS) for mark in marks}
_HALF_AN_HOUR = 9000  # of speech, as `Units.places` counts it
_SPEECH_PER_SECOND = 5


def delivery(recording: Stories, units: Units) -> Floats:
    """Return a row for each sentence. What the transcript lacks, such as times or speakers, is 0.

    Stored habits weigh these columns by position, so a change to them needs a migration.
    """
    columns = [*_shape(recording, units), *_timing(recording, units), *_voices(recording, units)]
    return np.column_stack(np.broadcast_arrays(*columns)).astype(np.float32)


def start_times(recording: Stories, units: Units) -> Floats:
    """Return the second at which each sentence starts, reckoned from the speech if any time is unknown."""
    return units.edges[:-1] / _SPEECH_PER_SECOND if np.isnan(recording.start_s).any() else recording.start_s


def _shape(recording: Stories, units: Units) -> list[ArrayLike]:
    endings = np.array([_ENDING_OF.get(text.rstrip(_CLOSERS)[-1:], -1) for text in recording.texts])
    edges = units.edges
    return [
        *(endings == number for number in range(len(_ENDINGS))),
        np.mean(endings >= 0),
        units.is_han.sum() / max(1, len(units.keys)),
        np.log1p(np.diff(edges)) - 3,
        np.log((edges[-1] + 30) / (len(edges) * 30)),
        np.log(np.clip(edges[-1], 100, _HALF_AN_HOUR) / _HALF_AN_HOUR) / 2,
        *(np.exp(-edges[:-1] / scale) for scale in (40, 400)),
        *(np.exp((edges[1:] - edges[-1]) / scale) for scale in (40, 400)),
    ]


def _timing(recording: Stories, units: Units) -> list[ArrayLike]:
    start, end = recording.start_s, recording.end_s
    pause = np.nan_to_num(np.append(0, start[1:] - end[:-1])).clip(0, 30)
    usual = np.quantile(pause, 0.85)
    pace = np.log(((end - start).clip(0, 600) + 1) / (np.diff(units.edges) + 5))
    timed = ~np.isnan(pace)
    pace = np.where(timed, pace - np.median(pace[timed]), 0) if timed.any() else np.zeros(len(pace))
    return [np.log1p(pause), np.log1p(pause / (usual + 0.3)), min(usual, 0.5) * 2, 2 * pace.clip(-1, 1.5)]


def _voices(recording: Stories, units: Units) -> list[ArrayLike]:
    numbers: dict[str | None, int] = {}
    speaker = np.array([numbers.setdefault(name, len(numbers)) for name in recording.speakers])
    is_named = speaker != numbers.get(None, -1)
    # Captions may name a speaker now and then, which tells nothing of the other changes of speaker.
    has_names = len(numbers) > 1 and is_named.mean() > 0.5
    turn = (has_names & (np.diff(speaker, prepend=0) != 0)) | (recording.feature("speaker_mark") > 0)
    # A presenter is heard all through a programme, and a reporter or a guest in one story.
    first, last = np.full(len(numbers), units.edges[-1]), np.zeros(len(numbers), np.int64)
    np.minimum.at(first, speaker, units.edges[:-1])
    np.maximum.at(last, speaker, units.edges[1:])
    presence = ((last - first) / np.clip(units.edges[-1], 1, _HALF_AN_HOUR / 2)).clip(0, 1)[speaker]
    pitch = recording.feature("pitch_mean").clip(1, 10_000)
    rise = np.nan_to_num(np.diff(np.log2(pitch), prepend=np.nan)).clip(-0.5, 0.5)
    speakers: list[ArrayLike] = [
        turn,
        min(1, 6 * turn.mean()),
        has_names,
        presence * has_names,
        is_named & (is_named.mean() <= 0.5),
    ]
    return [*speakers, recording.feature("music_mark") > 0, 4 * rise]
