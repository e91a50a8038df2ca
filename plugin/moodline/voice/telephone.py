"""Make a clip sound as it would over a telephone line."""

import io

import numpy as np
import soundfile
import soxr
from scipy.signal import butter, sosfilt

from moodline.voice.audio import RATE, Samples, loudness

LINE_RATE = 8_000
_CODECS = (("WAV", "ULAW"), ("WAV", "ALAW"), ("WAV", "GSM610"), ("WAV", "G721_32"), ("OGG", "OPUS"))


def narrowed(samples: Samples) -> Samples:
    """Only the telephone band, so that a wideband recording is heard like any other."""
    return _widened(_band(samples, 300, 3400))


def over_the_phone(samples: Samples) -> Samples:
    """A clean landline: 300 to 3400 Hz, at 8 kHz, in µ-law."""
    return _widened(_coded(_band(samples, 300, 3400), "WAV", "ULAW"))


def over_any_line(samples: Samples, rng: np.random.Generator) -> Samples:
    """A random handset, band, noise, level and codec."""
    line = _band(_coloured(samples, rng, 5), rng.uniform(100, 400), rng.uniform(3000, 3900))
    noise = _coloured(rng.standard_normal(len(line)), rng, 10)
    line = line / max(loudness(line), 1e-6) + noise / loudness(noise) * 10 ** (-rng.uniform(15, 50) / 20)
    return _widened(_coded(line * 10 ** (rng.uniform(-42, -14) / 20), *_CODECS[rng.integers(len(_CODECS))]))


def _coloured(samples: Samples, rng: np.random.Generator, decibels: float) -> Samples:
    """Through a smooth random equaliser."""
    spectrum, gains = np.fft.rfft(samples), rng.normal(0, decibels, 9)
    curve = np.interp(np.sqrt(np.linspace(0, 1, len(spectrum))), np.linspace(0, 1, len(gains)), gains)
    return np.fft.irfft(spectrum * 10 ** (curve / 20), len(samples))


def _band(samples: Samples, low: float, high: float) -> Samples:
    narrow = soxr.resample(samples.astype(np.float32), RATE, LINE_RATE)
    return np.asarray(sosfilt(butter(4, (low, high), "bandpass", fs=LINE_RATE, output="sos"), narrow), np.float32)


def _coded(line: Samples, container: str, codec: str) -> Samples:
    file = io.BytesIO()
    soundfile.write(file, line.clip(-1, 1), LINE_RATE, codec, format=container)
    file.seek(0)
    return np.asarray(soundfile.read(file, len(line), dtype="float32")[0])


def _widened(line: Samples) -> Samples:
    return np.asarray(soxr.resample(line, LINE_RATE, RATE))
