"""Merge turns into exchanges, the forecaster's input. An exchange is what the agent says and the customer answers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WINDOW = 3
AHEAD = 3
_FADE = np.float32(0.8)


class Exchanges(NamedTuple):
    """The predicted moods of the last exchanges.

    `sums` is [WINDOW + 1, 2, features + 1]: per exchange (latest first) and speaker (customer first), the turns'
    features added up, and then their number. The last row is a fading sum over the whole conversation. A turn's
    features are the network's outputs; any others, such as a voice's, can be appended to them.
    """

    sums: NDArray[np.float32]

    @classmethod
    def empty(cls, features: int) -> "Exchanges":
        return cls(np.zeros((WINDOW + 1, 2, features + 1), np.float32))

    def after(self, is_agent: bool, features: NDArray[np.float32]) -> "Exchanges":
        """The exchanges once another turn has been taken."""
        sums, speaker = self.sums.copy(), int(is_agent)
        if is_agent and sums[0, 0, -1]:
            sums[1:WINDOW] = self.sums[: WINDOW - 1]
            sums[0] = 0
        sums[WINDOW, speaker] *= _FADE
        sums[::WINDOW, speaker, :-1] += features
        sums[::WINDOW, speaker, -1] += 1
        return Exchanges(sums)
