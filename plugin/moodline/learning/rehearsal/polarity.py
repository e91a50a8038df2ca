"""Lessons and outputs by polarity, which is how the gate compares them."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from moodline.learning.batches import Encode, predict
from moodline.learning.examples import Example
from moodline.learning.network import Network, activate
from moodline.mood import LEVELS, POLARITIES, POLARITY_OF
from moodline.scoring.outputs import SENTIMENT

_POLARITY = np.array([[POLARITY_OF[level] == polarity for polarity in POLARITIES] for level in LEVELS], np.float32)


def by_polarity(outputs: NDArray[np.float32]) -> NDArray[np.float32]:
    """Probabilities or label sets [turns, OUTPUTS] -> their sums [turns, polarities]."""
    return outputs[:, SENTIMENT] @ _POLARITY


def last_shares(network: Network, encode: Encode, lessons: Sequence[Example]) -> NDArray[np.float32]:
    """The network's probabilities for each lesson's labelled turn [lessons, polarities]."""
    return by_polarity(activate(torch.stack([logits[-1] for logits in predict(network, encode, lessons)])).numpy())


def last_members(lessons: Sequence[Example]) -> NDArray[np.bool_]:
    """Which polarities each lesson's label allows [lessons, polarities]."""
    return by_polarity(np.stack([lesson.targets[-1] for lesson in lessons])) > 0


def agrees(network: Network, encode: Encode, lessons: Sequence[Example]) -> NDArray[np.bool_]:
    said = last_shares(network, encode, lessons).argmax(1)
    allowed: NDArray[np.bool_] = last_members(lessons)[np.arange(len(lessons)), said]
    return allowed
