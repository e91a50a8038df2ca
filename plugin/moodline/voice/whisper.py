"""Load Whisper, and run its encoder on a clip's own length."""

from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import gelu
from transformers import GenerationConfig, WhisperForConditionalGeneration, WhisperProcessor

from moodline.errors import MoodlineError
from moodline.voice.audio import RATE, Samples

FRAMES_A_SECOND = 50
WINDOW_SECONDS = 30


class Whisper:
    def __init__(self, name: str) -> None:
        try:
            self.processor, self.model = _cached(name) or _load(name, local_files_only=False)
        except (OSError, ValueError, TypeError) as error:
            raise MoodlineError(
                f'Whisper "{name}" could not be loaded ({str(error).splitlines()[0]}). '
                "Give the name of a Whisper model on Hugging Face, or a folder that holds one."
            ) from None
        self.name = name
        self.depth: int = self.model.config.encoder_layers
        self.width: int = self.model.config.d_model

    def spectrogram(self, samples: Samples, *, padded: bool) -> Tensor:
        """[1, bands, 100 a second]. The decoder needs it `padded` to WINDOW_SECONDS."""
        padding = "max_length" if padded else "longest"
        made = self.processor.feature_extractor(samples, sampling_rate=RATE, padding=padding, return_tensors="pt")
        spectrogram: Tensor = made.input_features
        return spectrogram

    @torch.inference_mode()
    def states(self, samples: Samples, depth: int) -> list[Tensor]:
        """The outputs of the first `depth` layers, each [frames, width].

        The library's own pass insists on 30 seconds, which would cost a short clip ten times as much.
        """
        encoder = self.model.model.encoder
        frames = gelu(encoder.conv2(gelu(encoder.conv1(self.spectrogram(samples, padded=False))))).transpose(1, 2)
        frames = frames + encoder.embed_positions.weight[: frames.shape[1]]
        states = []
        for layer in encoder.layers[:depth]:
            output = layer(frames, None)
            states.append(frames := output[0] if isinstance(output, tuple) else output)  # it varies within 5.x
        return [state[0] for state in states]


def _cached(name: str) -> tuple[Any, Any] | None:
    """Without asking Hugging Face whether each file has changed, which takes seconds."""
    with suppress(OSError, ValueError, TypeError):
        GenerationConfig.from_pretrained(name, local_files_only=True)  # fetched last, so a broken download lacks it
        return _load(name, local_files_only=True)
    return None


def _load(name: str, *, local_files_only: bool) -> tuple[Any, Any]:
    processor = WhisperProcessor.from_pretrained(name, local_files_only=local_files_only)
    model = WhisperForConditionalGeneration.from_pretrained(
        name, dtype=torch.float32, use_safetensors=True, local_files_only=local_files_only
    )
    return processor, model.eval()
