"""Words to sentences to a message: a hierarchical attention network on the encoder's token states."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from moodline.scoring.folder import Shape


def masked_softmax(scores: Tensor, allowed: Tensor | None) -> Tensor:
    return (scores if allowed is None else scores.masked_fill(~allowed, -1e9)).softmax(-1)


class AttentionPooling(nn.Module):
    """items [batch, length, width], present [batch, length] -> their weighted sum [batch, width]."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, hidden), nn.Tanh(), nn.Linear(hidden, 1, bias=False))

    def forward(self, items: Tensor, present: Tensor | None) -> Tensor:
        weights = masked_softmax(self.score(items).squeeze(-1), present)
        return (weights.unsqueeze(1) @ items).squeeze(1)


class WordAttention(nn.Module):
    """words [sentences, tokens, encoder width] -> [sentences, width]."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.pool = AttentionPooling(shape.encoder_width, shape.hidden)
        self.project = nn.Sequential(nn.Dropout(0.1), nn.Linear(shape.encoder_width, shape.width))

    def forward(self, words: Tensor, present: Tensor | None = None) -> Tensor:
        sentences: Tensor = self.project(self.pool(words, present))
        return sentences


class SentenceAttention(nn.Module):
    """sentences [messages, sentences, width], counts [messages] -> [messages, width].

    The BiGRU's output is added to each sentence, so that short and long messages share one space.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.gru = nn.GRU(shape.width, shape.width // 2, batch_first=True, bidirectional=True)
        self.pool = AttentionPooling(shape.width, shape.hidden)

    def forward(self, sentences: Tensor, counts: Tensor | None = None) -> Tensor:
        if counts is None:
            states, present = self.gru(sentences)[0], None
        else:
            packed = pack_padded_sequence(sentences, counts, batch_first=True, enforce_sorted=False)
            states = pad_packed_sequence(self.gru(packed)[0], batch_first=True)[0]
            present = (torch.arange(sentences.shape[1]) < counts[:, None]).to(sentences.device)
        messages: Tensor = self.pool(sentences + states, present)
        return messages
