"""Pitch and energy of each sentence: the acoustic features of Lo, Lin and Chen (2012)."""

import dataclasses
from collections.abc import Sequence
from typing import IO, NamedTuple

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from sdsum_core.arrays import Floats
from sdsum_core.inputs import Sentence

FRAMES_PER_SECOND = 100
LOWEST_HZ, HIGHEST_HZ = 60, 500
SILENCE_DB = -80

_RATE = 8000  # pitch is found at this rate
_WINDOW = 240  # 30 ms
_SHORTEST_LAG, _LONGEST_LAG = _RATE // HIGHEST_HZ, _RATE // LOWEST_HZ + 1
_FRAME = _WINDOW + _LONGEST_LAG + 1
_VOICE_BAND = signal.butter(4, [LOWEST_HZ / 2, 1000], "bandpass", fs=_RATE, output="sos")
_VOICED = 0.2  # the most aperiodicity that a voiced frame has
_SHORTEST_VOICING = 5  # frames
_BACKGROUND_DB = 30  # frames this far below a sentence's loudest are hum, not its speaker
_BLOCK_S = 20
_OVERSHOOT_S = 30  # Whisper's times can run on to the end of its last window


class Contours(NamedTuple):
    """Frame `i` starts `i / FRAMES_PER_SECOND` seconds into the audio."""

    pitch: Floats  # hertz; NaN where there is no voice
    energy: Floats  # decibels below full scale
    path: str


def contours_of(stream: IO[bytes], path: str) -> Contours:
    """Return the pitch and energy of the audio. It is read in blocks, so a day of it needs little memory."""
    pitches: list[Floats] = [np.empty(0)]
    energies: list[Floats] = [np.empty(0)]
    try:
        with soundfile.SoundFile(stream) as audio:
            rate = audio.samplerate
            samples = np.empty(0, np.float32)
            while True:
                # One second more than the block, for the frames that reach past its end.
                fresh = audio.read((_BLOCK_S + 1) * rate - len(samples), "float32", always_2d=True)
                samples = np.concatenate([samples, np.nan_to_num(fresh.mean(axis=1))])
                if not (count := min(len(samples) * FRAMES_PER_SECOND // rate, _BLOCK_S * FRAMES_PER_SECOND)):
                    break
                pitches.append(_pitch(signal.resample_poly(samples, _RATE, rate), count))
                energies.append(_energy(samples, rate, count))
                samples = samples[_BLOCK_S * rate :]
    except soundfile.LibsndfileError as error:
        raise ValueError(
            f"{path} cannot be read ({error.error_string.rstrip('.')}); convert it to WAV or FLAC"
        ) from None
    return Contours(_steadied(np.concatenate(pitches)), np.concatenate(energies), path)


def with_acoustics(sentences: Sequence[Sentence], contours: Contours) -> list[Sentence]:
    """Return the sentences with their features, less those that cannot be measured."""
    length_s = len(contours.energy) / FRAMES_PER_SECOND
    starts = [sentence.start_s for sentence in sentences if sentence.start_s is not None]
    if sentences and not starts:
        raise ValueError("it has no times, so --audio cannot measure it; ingest a format that has them")
    if starts and (max(starts) > length_s + _OVERSHOOT_S or not length_s):
        raise ValueError(
            f"its speech goes on past {max(starts):.0f} s, but {contours.path} lasts only {length_s:.0f} s"
        )
    measured = []
    before: dict[str, float] = {}
    for sentence in sentences:
        features = _features(sentence, contours)
        for kind in ("pitch", "energy"):
            if (mean := f"{kind}_mean") in features and mean in before:
                features[f"{kind}_change"] = features[mean] - before[mean]
        rounded = {name: round(value, 2) for name, value in features.items()}
        measured.append(
            dataclasses.replace(sentence, features={**(sentence.features or {}), **rounded} or None)
        )
        before = features
    return measured


def _features(sentence: Sentence, contours: Contours) -> dict[str, float]:
    if sentence.start_s is None or sentence.end_s is None:
        return {}
    first = round(sentence.start_s * FRAMES_PER_SECOND)
    stop = round((sentence.end_s - _FRAME / _RATE) * FRAMES_PER_SECOND)  # only frames wholly inside
    pitch, energy = (contour[first : max(stop, first + 1)] for contour in (contours.pitch, contours.energy))
    if not len(energy):
        return {}
    voiced = pitch[~np.isnan(pitch) & (energy > energy.max() - _BACKGROUND_DB)]
    features: dict[str, float] = {}
    for kind, values in (("pitch", voiced), ("energy", energy)):
        if len(values):
            statistics = {
                "min": values.min(),
                "max": values.max(),
                "mean": values.mean(),
                "range": np.ptp(values),
            }
            features |= {f"{kind}_{name}": float(value) for name, value in statistics.items()}
    return features


def _energy(samples: Floats, rate: int, count: int) -> Floats:
    total = np.concatenate([[0], np.cumsum(np.square(samples, dtype=np.float64))])
    starts = np.arange(count) * rate // FRAMES_PER_SECOND
    stops = np.minimum(starts + max(rate * _WINDOW // _RATE, 1), len(samples))
    return 10 * np.log10(
        np.maximum((total[stops] - total[starts]) / (stops - starts), 10 ** (SILENCE_DB / 10))
    )


def _pitch(samples: Floats, count: int) -> Floats:
    """Return each frame's pitch by YIN (de Cheveigné and Kawahara, 2002), or NaN if it has no voice."""
    filtered = signal.sosfilt(_VOICE_BAND, np.pad(samples, (0, _FRAME))).astype(np.float32)
    frames = sliding_window_view(filtered, _FRAME)[:: _RATE // FRAMES_PER_SECOND][:count]
    lags = np.arange(_LONGEST_LAG + 2)
    size = fft.next_fast_len(_FRAME, real=True)
    products = fft.irfft(fft.rfft(frames, size) * fft.rfft(frames[:, :_WINDOW], size).conj(), size)
    squares = np.pad(np.cumsum(np.square(frames), axis=1), ((0, 0), (1, 0)))
    power = squares[:, _WINDOW:] - squares[:, : len(lags)]
    difference = np.maximum(power[:, :1] + power - 2 * products[:, : len(lags)], 0)
    aperiodicity = (difference * lags + 1e-12) / (np.cumsum(difference, axis=1) + 1e-12)

    left, middle, right = (
        aperiodicity[:, _SHORTEST_LAG + step : _LONGEST_LAG + 1 + step] for step in (-1, 0, 1)
    )
    good_enough = np.minimum(middle.min(axis=1, keepdims=True) + 0.1, _VOICED)
    dips = (middle < good_enough) & (middle <= left) & (middle < right)
    lag = dips.argmax(axis=1) + _SHORTEST_LAG
    below, at, above = (difference[np.arange(len(lag)), lag + step] for step in (-1, 0, 1))
    vertex = np.clip((below - above) / np.maximum(2 * (below - 2 * at + above), 1e-12), -1, 1)
    audible = power[:, 0] / _WINDOW > 10 ** (SILENCE_DB / 10)
    return np.where(dips.any(axis=1) & audible, _RATE / (lag + vertex), np.nan)


def _steadied(pitch: Floats) -> Floats:
    """Return the pitch without brief flickers and octave jumps, which would be a sentence's extremes."""
    continues = np.abs(np.diff(np.log2(pitch), prepend=np.nan)) < 0.2
    runs = np.cumsum(~continues)
    return np.where(np.bincount(runs)[runs] >= _SHORTEST_VOICING, pitch, np.nan)
