"""Describe a voice by what stays the same when its owner becomes angry.

Whisper's two convolutions, which come before anything that reads words, are averaged over short blocks. A linear
discriminant then keeps what differs between speakers and damps what differs between one speaker's emotions.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool1d, conv1d, gelu
from transformers import WhisperFeatureExtractor

from moodline.voice.audio import RATE, Samples, levelled
from moodline.voice.telephone import narrowed
from moodline.voice.weights import read_weights, shipped, write_weights

SHIPPED_TIMBRE = "timbre.safetensors"
BLOCKS_A_SECOND = 10

_KIND = "timbre model"
_SPECTROGRAM = WhisperFeatureExtractor()


@dataclass(frozen=True, slots=True)
class Timbre:
    """It has its own copy of the convolutions, so that any Whisper can transcribe."""

    first: Tensor
    first_bias: Tensor
    second: Tensor
    second_bias: Tensor
    discriminant: Tensor

    @torch.inference_mode()
    def blocks(self, speech: Samples) -> Samples:
        """[about BLOCKS_A_SECOND a second, features]. The mean of several blocks describes their whole stretch."""
        heard = _SPECTROGRAM(levelled(narrowed(speech)), sampling_rate=RATE, padding="longest", return_tensors="pt")
        first = gelu(conv1d(heard.input_features, self.first, self.first_bias, padding=1))
        second = gelu(conv1d(first, self.second, self.second_bias, stride=2, padding=1)).relu().sqrt()
        count = max(1, round(len(speech) / RATE * BLOCKS_A_SECOND))
        means = torch.cat([adaptive_avg_pool1d(states[0], count) for states in (first, second)])
        return (means.T @ self.discriminant).numpy()

    def save(self, path: Path) -> None:
        write_weights(path, _KIND, {part.name: getattr(self, part.name).half().numpy() for part in fields(self)}, {})

    @classmethod
    def load(cls) -> "Timbre":
        arrays, _ = read_weights(shipped(SHIPPED_TIMBRE), _KIND)
        return cls(**{name: torch.from_numpy(array).float() for name, array in arrays.items()})
