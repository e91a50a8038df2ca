"""Merge turns into exchanges, the forecaster's input. An exchange is what the agent says and the customer answers."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moodline.conversation import Voice

WINDOW = 3
AHEAD = 3
LATEST, EARLIER, ROWS = WINDOW, WINDOW + 1, WINDOW + 2
VOICE = len(Voice._fields) + 1
_FADE = np.float32(0.7)


def voice_features(voice: Voice | None) -> NDArray[np.float32]:
    """VOICE numbers of about unit size. The first says that the turn was heard, and all are 0 if it was not."""
    if voice is None:
        return np.zeros(VOICE, np.float32)
    octaves = math.log2(voice.pitch / 160) if voice.pitch > 0 else 0
    movement = voice.pitch_range / 12, voice.higher / 12, voice.louder / 20
    return np.array([1, voice.calm, voice.discontent, voice.anger, octaves, *movement], np.float32).clip(-2, 2)


class Exchanges(NamedTuple):
    """The predicted moods so far.

    `sums` is [ROWS, 2, features + 1]: for each speaker (customer first), turns' features added up, then their number.
    The rows are the last WINDOW exchanges (newest first), the LATEST turn alone, and a fading sum of all EARLIER ones.
    A turn's features are the network's outputs, then its `voice_features` if the forecaster was trained on calls.
    """

    sums: NDArray[np.float32]

    @classmethod
    def empty(cls, features: int) -> "Exchanges":
        return cls(np.zeros((ROWS, 2, features + 1), np.float32))

    def after(self, is_agent: bool, features: NDArray[np.float32]) -> "Exchanges":
        """The exchanges once another turn has been taken."""
        sums = self.sums.copy()
        if is_agent and sums[0, 0, -1]:
            sums[1:WINDOW] = self.sums[: WINDOW - 1]
            sums[0] = 0
        own = sums[:, int(is_agent)]
        own[EARLIER] = _FADE * own[EARLIER] + own[LATEST]
        own[LATEST, :-1], own[LATEST, -1] = features, 1
        own[0] += own[LATEST]
        return Exchanges(sums)
