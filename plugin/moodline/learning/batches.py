"""Examples as batches, and a batch's way through the network."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from moodline.learning.examples import Example
from moodline.learning.network import Network
from moodline.learning.noise import roughen

# Sentences of about one length -> their token states [sentences, tokens, width], and which tokens are there.
Encode = Callable[[Sequence[str]], tuple[Tensor, Tensor]]
Words = list[tuple[Tensor, Tensor]]

_HINDSIGHT_SHARE = 0.2
_CAPITALS_SHARE = 0.03


@dataclass(frozen=True, slots=True)
class Batch:
    """`sentences` are sorted by length; `slots` [turns, most sentences] says where each turn's sentences are."""

    sentences: list[str]
    slots: Tensor
    counts: Tensor
    turns: Tensor
    cues: Tensor
    agents: Tensor
    targets: Tensor
    labels: Tensor


def draw(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    """One epoch: each example as often as its weight says, shuffled."""
    drawn = [example for example in examples for _ in range(int(example.weight + rng.random()))]
    rng.shuffle(drawn)
    return drawn


def grouped(examples: Iterable[Example], size: int) -> Iterator[list[Example]]:
    """Groups of about `size` sentences."""
    group, count = [], 0
    for example in examples:
        group.append(example)
        count += sum(map(len, example.sentences))
        if count >= size:
            yield group
            group, count = [], 0
    if group:
        yield group


def collate(
    examples: Sequence[Example],
    device: torch.device,
    rng: random.Random | None = None,
    *,
    future: int = 0,
    noisy: bool = False,
) -> Batch:
    """Every turn is a target, and sees up to `future` later turns. With `rng` only some do, so both ways are taught."""
    messages = [message for example in examples for message in example.sentences]
    sentences = [roughen(s, rng) if rng and noisy else s for message in messages for s in message]
    order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].encode()))
    counts = torch.tensor([len(message) for message in messages])
    slots = torch.tensor(order).argsort()[_ranges(counts)]
    lengths = [len(example.sentences) for example in examples]
    cues = pad_sequence([torch.from_numpy(example.cues) for example in examples], batch_first=True)
    targets = []
    for index, length in enumerate(lengths):
        if rng and rng.random() < _CAPITALS_SHARE:  # some people always type in capitals
            cues[index, :, 0] = 0.8
        for turn in range(length):
            sees_later = not rng or rng.random() < _HINDSIGHT_SHARE
            targets.append((index, turn, min(future, length - 1 - turn) if sees_later else 0))
    return Batch(
        sentences=[sentences[index] for index in order],
        slots=slots.to(device),
        counts=counts,
        turns=_ranges(torch.tensor(lengths)).to(device),
        cues=cues.to(device),
        agents=pad_sequence([torch.from_numpy(example.agents) for example in examples], batch_first=True).to(device),
        targets=torch.tensor(targets, device=device),
        labels=torch.from_numpy(np.concatenate([example.targets for example in examples])).to(device),
    )


def _ranges(counts: Tensor) -> Tensor:
    """Row i holds the next counts[i] indices, padded by repeating its last."""
    starts = counts.cumsum(0) - counts
    return starts[:, None] + torch.arange(int(counts.max())).minimum(counts[:, None] - 1)


def encode_batch(batch: Batch, encode: Encode) -> Words:
    """A CPU pays for padding and a GPU for calls, so they cut the sorted sentences differently."""
    count = len(batch.sentences)
    cuts = [0, count * 5 // 6, count] if batch.cues.is_cuda else [*range(0, count, 16), count]
    return [encode(batch.sentences[start:end]) for start, end in pairwise(cuts) if end > start]


def run(network: Network, batch: Batch, words: Words) -> Tensor:
    """The logits of the batch's targets."""
    sentences = torch.cat([network.words(states, present) for states, present in words])
    messages = network.sentences(sentences[batch.slots], batch.counts)
    logits: Tensor = network(messages[batch.turns], batch.cues, batch.agents, batch.targets)
    return logits


@torch.no_grad()
def predict(network: Network, encode: Encode, examples: Sequence[Example], *, hindsight: bool = False) -> list[Tensor]:
    """Each example's logits [turns, OUTPUTS], on the CPU."""
    network.eval()
    device = next(network.parameters()).device
    order = sorted(range(len(examples)), key=lambda index: len(examples[index].sentences))  # less padding
    future = network.shape.future if hindsight else 0
    batches = (collate(group, device, future=future) for group in grouped((examples[index] for index in order), 256))
    logits = torch.cat([run(network, batch, encode_batch(batch, encode)).cpu() for batch in batches])
    ends = list(accumulate(len(examples[index].sentences) for index in order))
    found = dict(zip(order, logits.tensor_split(ends[:-1]), strict=True))
    return [found[index] for index in range(len(examples))]
