"""Audio whose pitch and level are known."""

import io

import numpy as np
import soundfile


def voice(pitch, decibels=-20, rate=16_000, seconds=1.0):
    """A vowel of this level whose pitch glides evenly; its second harmonic is the strongest, as in speech."""
    phase = 2 * np.pi * np.cumsum(np.linspace(*np.broadcast_to(pitch, 2), round(rate * seconds))) / rate
    wave = sum(weight * np.sin(n * phase) for n, weight in enumerate([0.6, 1, 0.7, 0.4, 0.2], 1))
    return wave / wave.std() * 10 ** (decibels / 20)


def encoded(samples, rate=16_000, kind="WAV"):
    stream = io.BytesIO()
    soundfile.write(stream, samples, rate, format=kind)
    return stream.getvalue()
