"""Decide whether a stereo recording has a speaker on each channel."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from moodline.voice.audio import Samples, Span
from moodline.voice.speech import FRAME, SpeechFinder

# In decibels, except that _ECHO_DELAY counts frames.
_AUDIBLE, _APART, _ECHO, _ECHO_DELAY = 15, 12, 15, 8
_LEAST_SHARE = 2


def speech_by_channel(left: Samples, right: Samples, finder: SpeechFinder) -> list[list[Span]] | None:
    """Each channel's speech without the other's echo, or None if the two carry the same sound."""
    chances = np.array([finder.chances(left), finder.chances(right)])
    if not all(spans := [finder.find(left, chances[0]), finder.find(right, chances[1])]):
        return spans
    levels = np.array([_levels(left), _levels(right)])
    # Each is measured from its own loud speech, since one end of a call is often far louder than the other.
    levels -= [[np.percentile(own[heard >= 0.5], 95)] for own, heard in zip(levels, chances, strict=True)]
    balance = (levels[0] - levels[1])[((levels > -_AUDIBLE) & (chances >= 0.5)).any(0)]
    if np.ptp(np.percentile(balance, [_LEAST_SHARE, 100 - _LEAST_SHARE])) < _APART:
        return None
    peaks, speaking = (maximum_filter1d(rows, 2 * _ECHO_DELAY + 1) for rows in (levels, chances))
    chances[(peaks[::-1] - peaks > _ECHO) & (speaking[::-1] >= 0.5)] = 0
    return [finder.find(left, chances[0]), finder.find(right, chances[1])]


def _levels(samples: Samples) -> Samples:
    """The level of each frame."""
    step = 1000 * FRAME
    blocks = (samples[start : start + step].astype(np.float32) for start in range(0, len(samples), step))
    energies = [np.add.reduceat(np.square(block), np.arange(0, len(block), FRAME)) for block in blocks]
    return np.asarray(10 * np.log10(np.concatenate(energies) / FRAME + 1e-10))
