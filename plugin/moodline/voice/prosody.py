"""How high and how loud a speaker is, and how a turn departs from their earlier ones."""

from statistics import median

import numpy as np

from moodline.voice.audio import RATE, Samples, loudness
from moodline.voice.telephone import narrowed

_FRAME, _STEP = 640, 320
_LAGS = np.arange(RATE // 500, RATE // 65)
_VOICED = 0.55


def pitches(speech: Samples) -> Samples:
    """The pitch of each voiced frame, in Hz, by autocorrelation, since a telephone cuts off the fundamental."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(narrowed(speech), (0, _FRAME)), _FRAME)[::_STEP]
    alike = np.fft.irfft(np.abs(np.fft.rfft(frames, 2 * _FRAME)) ** 2)
    audible = alike[alike[:, 0] > 0.05 * alike[:, 0].mean()]
    shares = audible[:, _LAGS] / audible[:, :1]
    found: Samples = RATE / _LAGS[shares.argmax(1)][shares.max(1) > _VOICED]
    return found


class Prosody:
    """Follows one speaker. A turn is set against earlier ones only, since a forecast may not know later ones."""

    def __init__(self) -> None:
        self._heights: list[float] = []
        self._levels: list[float] = []

    def measure(self, speech: Samples) -> dict[str, float]:
        """The next turn's measures, as `Voice` names them."""
        level, semitones = 20 * np.log10(max(loudness(speech), 1e-6)), 12 * np.log2(pitches(speech))
        measures = {"louder": level - median(self._levels or [level])}
        self._levels.append(level)
        if len(semitones):
            low, height, high = np.percentile(semitones, [10, 50, 90])
            measures |= {"pitch_range": high - low, "higher": height - median(self._heights or [height])}
            self._heights.append(height)
        if self._heights:
            measures["pitch"] = 2 ** (median(self._heights) / 12)
        return {name: round(float(value), 1) for name, value in measures.items()}
