"""Sweep rehearsal: the new lessons every epoch, among old samples that are drawn anew for each."""

import copy
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import torch
from torch import Tensor

from moodline.learning.batches import collate, encode_batch, run
from moodline.learning.encoders import FrozenEncoder
from moodline.learning.examples import Example
from moodline.learning.loop import Descent
from moodline.learning.losses import forgiving_loss, holding_losses
from moodline.learning.network import Network
from moodline.learning.rehearsal.corpus import Corpus, parse
from moodline.learning.rehearsal.lessons import Lesson
from moodline.learning.rehearsal.lineage import Lineage
from moodline.learning.rehearsal.samples import to_samples
from moodline.learning.rehearsal.whitening import whitened, whitener
from moodline.scoring.outputs import OUTPUTS, SENTIMENT

CPU = torch.device("cpu")
_LESSONS_A_STEP = 16
_FEWEST_STEPS = 80
_EPOCHS = 6
_LARGE_BATCH = 1000
_MOST_CONVERSATIONS = 10_000
_EARLIER_SHARE = 1 / 3
_ORDINARY_SENTENCES = 1500
_ATTENTION_RATE = 1e-2
_PROJECTION_RATE = 3.5e-3
_CONTEXT_RATE = 1e-4
_SLOWEST_PACE = 0.3
# A corrected turn's emotion and valence were as wrong as its sentiment. Held fast, they keep it from being learnt.
_FEELINGS_HELD = 0.05


@dataclass(frozen=True, slots=True)
class Sweep:
    """One run's samples, which the trial and the candidate share. `old` has each epoch's draw."""

    start: Network
    encoder: FrozenEncoder
    new: list[Example]
    old: list[list[Example]]
    disputed: set[str]
    ratio: int
    whiteners: tuple[Tensor, Tensor]
    seed: int

    @classmethod
    def draw(
        cls,
        lineage: Lineage,
        encoder: FrozenEncoder,
        corpus: Corpus,
        new: Sequence[Lesson],
        earlier: Sequence[Lesson],
        *,
        ratio: int,
        seed: int,
    ) -> "Sweep":
        """Draw and encode `ratio` old samples for each new lesson and epoch. A ratio of 0 is plain fine-tuning."""
        rng, size = random.Random(f"{seed} {lineage.manifest.name}"), ratio * len(new)
        epochs = _epochs(len(new))
        corrected_again = {lesson.turns for lesson in new}
        earlier = [lesson for lesson in earlier if lesson.turns not in corrected_again]
        recalled = min(len(earlier), int(size * _EARLIER_SHARE))
        # Token states take about 20 kB a conversation, so a very large batch sweeps a part of the corpus.
        lines = rng.sample(corpus.old, min(len(corpus.old), _MOST_CONVERSATIONS))
        lessons = [rng.sample(earlier, recalled) for _ in range(epochs)]
        conversations = [rng.choices(lines, k=size - recalled) for _ in range(epochs)]

        ordinary = [parse(line).sentences[-1][0] for line in lines[:_ORDINARY_SENTENCES]]
        encoder.add(ordinary)
        taught, own, words = to_samples(lineage, encoder, chain(new, *lessons), chain(*conversations), ordinary)
        old = [[taught[x] for x in a] + [own[x] for x in b] for a, b in zip(lessons, conversations, strict=True)]
        whiteners = _whiteners(encoder, ordinary)
        return cls(lineage.previous, encoder, [taught[x] for x in new], old, words, ratio, whiteners, seed)

    def fit(self, without: Sequence[bool] = ()) -> Network:
        """A copy of the previous version that has learnt the new lessons, but for those marked in `without`."""
        new = [sample for place, sample in enumerate(self.new) if not (without and without[place])]
        rng, steps = random.Random(self.seed), []
        for drawn in self.old:
            lessons, old = rng.sample(new, len(new)), rng.sample(drawn, self.ratio * len(new))
            count = math.ceil(len(new) / _LESSONS_A_STEP)
            steps += [lessons[step::count] + old[step::count] for step in range(count)]

        network = copy.deepcopy(self.start).eval()  # without dropout, or holding an output would itself move it
        words, context = network.words, (network.sentences, network.forward_context, network.reader)
        with whitened(words.pool.score[0], self.whiteners[0]), whitened(words.project[1], self.whiteners[1]):
            parts = [(words.pool.parameters(), _ATTENTION_RATE), (words.project.parameters(), _PROJECTION_RATE)]
            parts += [(block.parameters(), _CONTEXT_RATE) for block in context]
            pace = min(1, max(_SLOWEST_PACE, _FEWEST_STEPS / len(steps)))  # a long run would wander further
            descent = Descent([(weights, pace * rate) for weights, rate in parts], len(steps))
            for step, samples in enumerate(steps):
                # Most samples are lone messages, which would be padded to the length of the longest chat.
                groups = [s for s in samples if len(s.agents) == 1], [s for s in samples if len(s.agents) > 1]
                descent.take(step, torch.cat([self._losses(network, group) for group in groups if group]).mean())
        return network

    def _losses(self, network: Network, samples: Sequence[Example]) -> Tensor:
        batch = collate(samples, CPU)
        counted = ~batch.labels[:, 0].isnan()
        batch = replace(batch, targets=batch.targets[counted])
        held, members = batch.labels[counted, :OUTPUTS], batch.labels[counted, OUTPUTS:]
        logits = run(network, batch, encode_batch(batch, self.encoder))
        sentiment, feelings, signals = holding_losses(logits, held)
        taught = forgiving_loss(logits[:, SENTIMENT], members) + _FEELINGS_HELD * feelings
        return torch.where(members[:, 0].isnan(), sentiment + feelings, taught) + signals


def _epochs(lessons: int) -> int:
    """A small batch goes round until it has had enough steps. A large one gains nothing from more than a few rounds."""
    usual = _EPOCHS if lessons <= _LARGE_BATCH else _EPOCHS // 2
    return max(usual, math.ceil(_FEWEST_STEPS / math.ceil(lessons / _LESSONS_A_STEP)))


def _whiteners(encoder: FrozenEncoder, sentences: Sequence[str]) -> tuple[Tensor, Tensor]:
    """For the tokens that word attention scores, and for the sentences that it pools."""
    states = [torch.from_numpy(encoder.states[sentence]).float() for sentence in sentences]
    return whitener(torch.cat(states)), whitener(torch.stack([tokens.mean(0) for tokens in states]))
