"""Hear calm, discontent or anger: a linear head on the mean states of Whisper's encoder."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from moodline.conversation import TONES, Voice
from moodline.errors import MoodlineError
from moodline.voice.audio import RATE, Samples, Source, cut, levelled, mix, read_audio
from moodline.voice.prosody import Prosody
from moodline.voice.speech import NO_SPEECH, SpeechFinder
from moodline.voice.telephone import narrowed
from moodline.voice.weights import read_weights, shipped, write_weights
from moodline.voice.whisper import Whisper

Floats = NDArray[np.float32]
SHIPPED_HEAD = "tone.safetensors"

_KIND = "tone head"
_PIECE_SECONDS = 3


def tone_features(whisper: Whisper, speech: Samples, layers: Sequence[int]) -> Floats:
    """The layers' mean states side by side. Long speech is encoded in pieces as long as those that heads learn from."""
    pieces = np.array_split(levelled(narrowed(speech)), math.ceil(len(speech) / RATE / _PIECE_SECONDS))
    states = (whisper.states(piece, max(layers)) for piece in pieces)
    means = [torch.cat([found[layer - 1].mean(0) for layer in layers]) for found in states]
    return torch.stack(means).mean(0).numpy()


def speech_of(source: Source, finder: SpeechFinder) -> Samples:
    """A clip without its silences."""
    samples = mix(read_audio(source).channels)
    if not (spans := finder.find(samples)):
        raise MoodlineError(NO_SPEECH)
    return cut(samples, spans)


@dataclass(frozen=True, slots=True)
class ToneHead:
    """`weights` [TONES, features] and `bias` [TONES] read the `layers` (from 1) of the Whisper named `encoder`."""

    encoder: str
    layers: tuple[int, ...]
    weights: Floats
    bias: Floats

    def shares(self, features: Floats) -> Floats:
        """[..., features] -> the probability of each tone."""
        return torch.from_numpy(features @ self.weights.T + self.bias).softmax(-1).numpy()

    def save(self, path: Path) -> None:
        arrays = {"weights": self.weights, "bias": self.bias, "layers": np.array(self.layers)}
        write_weights(path, _KIND, arrays, {"encoder": self.encoder})

    @classmethod
    def load(cls, path: str | Path | None = None) -> "ToneHead":
        """A file from `moodline train-tone`, or the shipped head."""
        arrays, notes = read_weights(shipped(SHIPPED_HEAD) if path is None else Path(path).expanduser(), _KIND)
        return cls(notes["encoder"], tuple(arrays["layers"].tolist()), arrays["weights"], arrays["bias"])


class ToneReader:
    """A head with its encoder. `loaded` is used as the encoder if it is the one that the head was trained on."""

    def __init__(self, head: ToneHead, loaded: Whisper | None = None) -> None:
        self._head, self._finder = head, SpeechFinder()
        self._whisper = loaded if loaded and loaded.name == head.encoder else Whisper(head.encoder)
        if max(head.layers) > self._whisper.depth or head.weights.shape[1] != len(head.layers) * self._whisper.width:
            raise MoodlineError(f"The tone head does not fit the Whisper in {head.encoder}. Train the head again.")

    def hear(self, speech: Samples) -> dict[str, float]:
        """The probability of each tone."""
        shares = self._head.shares(tone_features(self._whisper, speech, self._head.layers))
        return {tone: round(share, 4) for tone, share in zip(TONES, shares.tolist(), strict=True)}

    def follow(self, turns: Iterable[Samples]) -> Iterator[Voice]:
        """How each of one customer's turns sounds."""
        prosody = Prosody()
        return (Voice(**self.hear(speech), **prosody.measure(speech)) for speech in turns)

    def read(self, source: Source) -> dict[str, float]:
        """The probability of each tone in a clip of one person."""
        return self.hear(speech_of(source, self._finder))
