"""The encoder during training: a Hugging Face model that learns, or the finished int8 one."""

import copy
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor, nn
from tqdm import tqdm

from moodline.errors import MoodlineError
from moodline.scoring.encoder import Encoder

MAX_TOKENS = 192


def _padded(items: Sequence[NDArray[Any]], fill: int = 0) -> tuple[Tensor, Tensor]:
    lengths = np.array([len(item) for item in items])
    present = np.arange(lengths.max()) < lengths[:, None]
    padded = np.full((*present.shape, *items[0].shape[1:]), fill, items[0].dtype)
    padded[present] = np.concatenate(items)
    return torch.from_numpy(padded), torch.from_numpy(present)


class PretrainedEncoder(nn.Module):
    """sentences -> token states [sentences, tokens, width], present [sentences, tokens]."""

    def __init__(self, name: str) -> None:
        from transformers import AutoModel, AutoTokenizer  # seconds that rehearsal need not spend

        super().__init__()
        try:
            self.model: Any = AutoModel.from_pretrained(name, dtype=torch.float32)
            tokenizer: Any = AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            reason = str(error).splitlines()[0]
            raise MoodlineError(
                f'Encoder "{name}" cannot be loaded. Give a Hugging Face name or folder. {reason}'
            ) from None
        if self.model.config.is_encoder_decoder:
            raise MoodlineError(f'"{name}" also has a decoder. Give an encoder, such as a BERT or an XLM-R.')
        self.tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(
            min(MAX_TOKENS, getattr(self.model.config, "max_position_embeddings", 512) - 2)
        )
        self.tokenizer.encode_special_tokens = True
        # cuDNN's attention compiles a plan for every new shape, which made a step on a GPU twice as slow.
        torch.backends.cuda.enable_cudnn_sdp(False)
        self.padding = tokenizer.pad_token_id or 0
        # Words that the training data lacks keep their place among the others only if none of them move.
        self.model.get_input_embeddings().requires_grad_(False)

    @property
    def width(self) -> int:
        return int(self.model.config.hidden_size)

    @property
    def layers(self) -> int:
        return int(self.model.config.num_hidden_layers)

    def forward(self, sentences: Sequence[str]) -> tuple[Tensor, Tensor]:
        encodings = self.tokenizer.encode_batch_fast(list(sentences))
        device = self.model.device
        ids, present = (t.to(device) for t in _padded([np.array(e.ids or [0]) for e in encodings], self.padding))
        with torch.autocast(device.type, torch.bfloat16, enabled=self.training and _fast_bfloat16(device)):
            states = self.model(input_ids=ids, attention_mask=present.long()).last_hidden_state
        return states.float(), present

    def thinned(self, layers: int) -> "PretrainedEncoder":
        """A copy that keeps `layers` evenly spaced layers, the first and the last among them."""
        student = copy.deepcopy(self)
        student.tokenizer = self.tokenizer
        for name, stack in student.model.named_modules():
            if isinstance(stack, nn.ModuleList) and len(stack) == self.layers:
                kept = torch.linspace(0, self.layers - 1, layers).round().int().tolist()
                student.model.set_submodule(name, nn.ModuleList(stack[index] for index in kept))
                student.model.config.num_hidden_layers = layers
                return student
        raise MoodlineError("This encoder shares its layers, so it cannot be thinned. Leave out --layers.")


def _fast_bfloat16(device: torch.device) -> bool:
    return torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()


class Encodings:
    """Sentences' token states, computed once and kept in half precision."""

    def __init__(self, states: dict[str, NDArray[np.float16]], device: torch.device) -> None:
        self.states, self._device = states, device

    def __call__(self, sentences: Sequence[str]) -> tuple[Tensor, Tensor]:
        states, present = _padded([self.states[sentence] for sentence in sentences])
        return states.to(self._device).float(), present.to(self._device)


class FrozenEncoder(Encodings):
    """The outputs of a model folder's int8 encoder, exactly as scoring gets them."""

    def __init__(self, folder: Path, sentences: set[str], device: torch.device, threads: int | None = None) -> None:
        super().__init__({}, device)
        self._encoder, self._threads = Encoder(folder), threads or torch.get_num_threads()
        if sentences:
            self.add(sentences, quiet=False)

    def add(self, sentences: Iterable[str], *, quiet: bool = True) -> None:
        """Encode those of the sentences that are new."""
        new = [sentence for sentence in set(sentences) if sentence not in self.states]
        with ThreadPoolExecutor(self._threads) as pool:
            states = pool.map(lambda sentence: self._encoder(sentence)[0].astype(np.float16), new)
            self.states.update(zip(new, tqdm(states, "encoding", len(new), mininterval=1, disable=quiet), strict=True))
