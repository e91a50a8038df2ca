"""Transcribe each speaker's stretches of speech.

Whisper costs the same for one second as for thirty, so a speaker's stretches are packed into windows without the
silences, and the decoder's attention then says which stretch each word came from.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from moodline.errors import MoodlineError
from moodline.voice.audio import RATE, Samples, Span, cut, levelled
from moodline.voice.whisper import FRAMES_A_SECOND, WINDOW_SECONDS, Whisper

_GAP = 0.3
_TOKENS_A_SECOND, _MOST_TOKENS = 12, 440
_PROMPT, _BATCH = 4, 4
_WORTH_A_SECOND_TRY = 0.8
_NO_SPEECH, _UNSURE = 0.6, -1.0  # the thresholds of Whisper's authors
_UNSPACED = {"zh", "ja", "th", "lo", "my", "yue"}


class Speech(NamedTuple):
    """Where one person speaks in a channel."""

    samples: Samples
    spans: list[Span]


class _Window(NamedTuple):
    speaker: int
    samples: Samples
    spans: list[Span]

    @property
    def seconds(self) -> float:
        return sum(span.seconds + _GAP for span in self.spans)

    @property
    def most_tokens(self) -> int:
        return min(16 + round(_TOKENS_A_SECOND * self.seconds), _MOST_TOKENS)

    def halves(self) -> list["_Window"]:
        middle = len(self.spans) // 2
        return [self._replace(spans=self.spans[:middle]), self._replace(spans=self.spans[middle:])]


class Transcriber:
    """For one thread at a time."""

    def __init__(self, whisper: Whisper) -> None:
        self._whisper, self._model, self._tokenizer = whisper, whisper.model, whisper.processor.tokenizer
        settings, shape = self._model.generation_config, self._model.config
        self._languages: dict[str, int] = {
            token[2:-2]: number for token, number in getattr(settings, "lang_to_id", {}).items()
        }
        upper = range(shape.decoder_layers // 2, shape.decoder_layers)
        self._heads = getattr(settings, "alignment_heads", None) or [
            (layer, head) for layer in upper for head in range(shape.decoder_attention_heads)
        ]

    def check(self, language: str) -> None:
        known = sorted(self._languages or ["en"])
        if language not in known:
            raise MoodlineError(f'{self._whisper.name} has no language "{language[:20]}". Use {", ".join(known)}.')

    @torch.inference_mode()
    def transcribe(self, speakers: Sequence[Speech], language: str | None) -> tuple[list[dict[Span, str]], str]:
        """Each speaker's spans that have words, and their language, which the fullest window tells if not given."""
        texts: list[dict[Span, str]] = [{} for _ in speakers]
        # Windows of like length end together when decoded together.
        windows = sorted(_windows(speakers), key=lambda window: -window.seconds)
        language = self._read_all(windows, texts, language)
        # Whisper sometimes passes over a stretch, most often one that repeats the words before it.
        skipped = [
            Speech(samples, [span for span in spans if span not in own and span.seconds >= _WORTH_A_SECOND_TRY])
            for (samples, spans), own in zip(speakers, texts, strict=True)
        ]
        return texts, self._read_all(list(_windows(skipped)), texts, language)

    def _read_all(self, windows: Sequence[_Window], texts: list[dict[Span, str]], language: str | None) -> str:
        for batch in (windows[start : start + _BATCH] for start in range(0, len(windows), _BATCH)):
            heard = torch.cat([self._encode(window) for window in batch])
            language = language or self._language(heard[:1])
            decoded = self._decode(heard, language, max(window.most_tokens for window in batch))
            for window, own, (prompt, tokens) in zip(batch, torch.split(heard, 1), decoded, strict=True):
                if len(tokens) >= window.most_tokens:  # nobody speaks that fast: the decoder is going round in circles
                    if len(window.spans) > 1:
                        self._read_all(window.halves(), texts, language)
                        continue
                    prompt, tokens = self._decode(own, language, window.most_tokens, no_repeat_ngram_size=4)[0]
                if tokens:
                    texts[window.speaker] |= self._placed(own, prompt, tokens, window.spans, language)
        return language or "en"

    def _encode(self, window: _Window) -> Tensor:
        gap = np.zeros(round(_GAP * RATE), np.float32)
        packed = np.concatenate([part for span in window.spans for part in (cut(window.samples, [span]), gap)])
        heard: Tensor = self._model.model.encoder(self._whisper.spectrogram(levelled(packed), padded=True))[0]
        return heard

    def _language(self, heard: Tensor) -> str:
        if not self._languages:
            return "en"
        found = self._model.detect_language(encoder_outputs=BaseModelOutput(heard)).item()
        return next(code for code, number in self._languages.items() if number == found)

    def _decode(self, heard: Tensor, language: str, most: int, **limits: int) -> list[tuple[list[int], list[int]]]:
        """For each window, the tokens that tell Whisper its task, and those of the words."""
        task = {"language": language, "task": "transcribe"} if self._languages else {}
        written = self._model.generate(
            encoder_outputs=BaseModelOutput(heard),
            force_unique_generate_call=True,
            max_length=most + _PROMPT,
            num_beams=1,
            **task,
            **limits,
        )
        end = self._tokenizer.eos_token_id
        return [([t for t in row[:_PROMPT] if t > end], [t for t in row if t < end]) for row in written.tolist()]

    def _placed(
        self, heard: Tensor, prompt: list[int], tokens: list[int], spans: Sequence[Span], language: str
    ) -> dict[Span, str]:
        if (attention := self._reread(heard, prompt, tokens)) is None:
            return {}
        pieces = [self._tokenizer.decode(token) for token in tokens]
        starts = [piece.startswith(" ") or (language in _UNSPACED and piece[:1].isalnum()) for piece in pieces]
        spoken = [any(letter.isalnum() or letter == "\ufffd" for letter in piece) for piece in pieces]
        places = _monotonic(_by_span(attention, spans) * torch.tensor(spoken)[:, None], starts)
        texts = (self._tokenizer.decode(np.array(tokens)[places == place]) for place in range(len(spans)))
        return {span: text for span, text in zip(spans, texts, strict=True) if any(map(str.isalnum, text))}

    def _reread(self, heard: Tensor, prompt: list[int], tokens: list[int]) -> Tensor | None:
        """Each token's attention to each frame, or None if Whisper hears no speech and doubts its own words."""
        self._model.set_attn_implementation("eager")  # the fused kernel does not keep its weights
        try:
            reread = self._model(
                encoder_outputs=BaseModelOutput(heard),
                decoder_input_ids=torch.tensor([prompt + tokens]),
                output_attentions=True,
                use_cache=False,
            )
        finally:
            self._model.set_attn_implementation("sdpa")
        chances, first = reread.logits[0].log_softmax(-1), len(prompt) - 1
        no_speech = chances[0, prompt[-1] - 1].exp()  # its token comes just before the prompt's last, "no timestamps"
        sureness = chances[first:].gather(1, torch.tensor([*tokens, self._tokenizer.eos_token_id])[:, None]).mean()
        if no_speech > _NO_SPEECH and sureness < _UNSURE:
            return None
        return torch.stack([reread.cross_attentions[layer][0, head, first:-1] for layer, head in self._heads]).mean(0)


def _by_span(attention: Tensor, spans: Sequence[Span]) -> Tensor:
    """[tokens, frames] -> [tokens, spans]."""
    ends = [round((end - _GAP / 2) * FRAMES_A_SECOND) for end in accumulate(span.seconds + _GAP for span in spans)]
    return torch.stack([part.sum(1) for part in attention.tensor_split(ends, 1)[:-1]], 1)


def _windows(speakers: Sequence[Speech]) -> Iterator[_Window]:
    for speaker, (samples, spans) in enumerate(speakers):
        window = _Window(speaker, samples, [])
        for span in spans:
            if window.spans and window.seconds + span.seconds + _GAP > WINDOW_SECONDS:
                yield window
                window = _Window(speaker, samples, [])
            window.spans.append(span)
        if window.spans:
            yield window


def _monotonic(shares: Tensor, word_starts: Sequence[bool]) -> NDArray[np.intp]:
    """Each token's span, such that words stay whole and in order, and the most attention is accounted for."""
    totals = np.zeros(shares.shape)
    for token, row in enumerate(shares.numpy()):
        before = totals[token - 1] if token else 0 * row
        totals[token] = row + (np.maximum.accumulate(before) if word_starts[token] else before)
    places = [totals[-1].argmax()]
    for token in range(len(totals) - 1, 0, -1):
        places.append(totals[token - 1, : places[-1] + 1].argmax() if word_starts[token] else places[-1])
    return np.array(places[::-1])
