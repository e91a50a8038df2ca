"""What the encoder cannot see in a lower-cased lone message: capitals, and overlap with earlier turns."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moodline.scoring.text import own_words

CUES = 6
_BITS = 12
_LETTERS = re.compile(r"[^\W_]+")


class Surface(NamedTuple):
    """`capitals` is the share of upper-case letters; `fingerprint` has one bit for each run of four bytes."""

    capitals: float
    fingerprint: int


def surface(text: str) -> Surface:
    """Measure a normalized text."""
    start = text[:300]
    words = own_words(start)
    upper, lower = sum(map(str.isupper, words)), sum(map(str.islower, words))
    letters = " ".join(_LETTERS.findall((words or start).lower()))
    data = f" {letters or start} ".encode().ljust(4)
    runs: NDArray[np.uint32] = np.ndarray((len(data) - 3,), "<u4", data, strides=(1,))
    bits = np.zeros(1 << _BITS, bool)
    bits[(runs * np.uint32(2654435761)) >> np.uint32(32 - _BITS)] = True
    # The added 4 keeps "OK" and "I" from counting as shouting.
    return Surface(upper / (upper + lower + 4), int.from_bytes(np.packbits(bits).tobytes(), "big"))


def cues(current: Surface, earlier: Iterable[Surface]) -> list[float]:
    """A turn's cues, given the same speaker's recent turns, oldest first."""
    size = current.fingerprint.bit_count()
    repeated = included = latest = count = 0.0
    for other in earlier:
        shared, other_size = (current.fingerprint & other.fingerprint).bit_count(), other.fingerprint.bit_count()
        repeated, included = max(repeated, shared / size), max(included, shared / other_size)
        latest = shared / min(size, other_size)
        count += latest**3
    return [current.capitals, repeated, included, latest, min(count, 3.0) / 2, min(size, 40) / 40]
