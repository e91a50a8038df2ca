"""The three passes of training: the whole encoder, a thinner copy of it, and the network on the int8 outputs."""

import copy
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from moodline.learning.batches import Encode, collate, draw, encode_batch, grouped, run
from moodline.learning.encoders import PretrainedEncoder
from moodline.learning.examples import Example
from moodline.learning.loop import optimise
from moodline.learning.losses import label_loss, state_loss, teacher_loss
from moodline.learning.network import Network
from moodline.learning.settings import Settings

_NETWORK_RATE = 1e-3
_SETTLING_RATE = 1e-4
_STUDENT_SPEED_UP = 3
_STATE_WEIGHT = 4.0


@dataclass(frozen=True, slots=True)
class Stages:
    settings: Settings
    checkpoints: Path
    device: torch.device
    loss: Callable[[Tensor, Tensor], Tensor] = label_loss

    def plan(self, examples: Sequence[Example], epochs: int, stage: str) -> list[list[Example]]:
        """The groups of examples that a stage takes a step on."""
        rng = random.Random(f"{self.settings.seed} {stage}")
        return [group for _ in range(epochs) for group in grouped(draw(examples, rng), self.settings.batch_size)]

    def fine_tune(self, encoder: PretrainedEncoder, network: Network, examples: Sequence[Example]) -> None:
        """Train the encoder and the network together, on whole conversations."""

        def loss_of(group: Sequence[Example], rng: random.Random) -> Tensor:
            batch = collate(group, self.device, rng, future=network.shape.future, noisy=True)
            return self.loss(run(network, batch, encode_batch(batch, encoder)), batch.labels)

        parts = [(encoder, self.settings.learning_rate), (network, _NETWORK_RATE)]
        groups = self.plan(examples, self.settings.epochs, "fine-tuning")
        optimise(parts, groups, loss_of, self.checkpoints / "fine-tuning.pt", self.settings.seed)

    def distil(
        self, teacher: PretrainedEncoder, taught: Network, examples: Sequence[Example], layers: int
    ) -> tuple[PretrainedEncoder, Network]:
        """Teach a thinner encoder the labels, and the teacher's outputs and token states on all turns."""
        student, network = teacher.thinned(layers), copy.deepcopy(taught).to(self.device)

        def loss_of(group: Sequence[Example], rng: random.Random) -> Tensor:
            batch = collate(group, self.device, rng, future=network.shape.future, noisy=True)
            with torch.no_grad():
                taught_words = encode_batch(batch, teacher)
                taught_logits = run(taught, batch, taught_words)
            words = encode_batch(batch, student)
            logits = run(network, batch, words)
            imitation = teacher_loss(logits, taught_logits) + _STATE_WEIGHT * state_loss(words, taught_words)
            return imitation + self.loss(logits, batch.labels)

        parts = [(student, _STUDENT_SPEED_UP * self.settings.learning_rate), (network, _NETWORK_RATE / 2)]
        groups = self.plan(examples, self.settings.distil_epochs, "distilling")
        optimise(parts, groups, loss_of, self.checkpoints / "distilling.pt", self.settings.seed)
        return student, network

    def settle(
        self,
        encoder: Encode,
        network: Network,
        groups: Sequence[Sequence[Example]],
        rate: float | None = None,
        watch: Callable[[int], None] | None = None,
    ) -> None:
        """Train the network alone, on the outputs that it will be served."""

        def loss_of(group: Sequence[Example], rng: random.Random) -> Tensor:
            batch = collate(group, self.device, rng, future=network.shape.future)
            return self.loss(run(network, batch, encode_batch(batch, encoder)), batch.labels)

        # After fine-tuning this only adjusts for int8; on top of a finished model it is the whole lesson.
        rate = rate or (_NETWORK_RATE / 2 if self.settings.base else _SETTLING_RATE)
        optimise([(network, rate)], groups, loss_of, self.checkpoints / "last pass.pt", self.settings.seed, watch)
