"""Sweep rehearsal: the new lessons every epoch, among old samples that are drawn anew for each."""

import copy
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from moodline.conversation import history
from moodline.learning.batches import collate, encode_batch, predict, run
from moodline.learning.encoders import FrozenEncoder
from moodline.learning.examples import Example, sentences_of, to_examples
from moodline.learning.loop import Descent
from moodline.learning.losses import forgiving_loss, holding_losses
from moodline.learning.network import Network
from moodline.learning.rehearsal.corpus import Corpus, parse
from moodline.learning.rehearsal.lessons import Lesson
from moodline.learning.rehearsal.lineage import Lineage
from moodline.learning.rehearsal.whitening import whitened, whitener
from moodline.scoring.outputs import OUTPUTS, SENTIMENT
from moodline.transcripts import Record

CPU = torch.device("cpu")
HISTORY_TURNS = 24
_LESSONS_A_STEP = 16
_FEWEST_STEPS = 80
_EPOCHS = 6
_MOST_CONVERSATIONS = 10_000
_EARLIER_SHARE = 1 / 3
_WHITENING_SENTENCES = 1500
_ATTENTION_RATE = 8e-3
_PROJECTION_RATE = 2.5e-3
_CONTEXT_RATE = 1e-4
_SENTIMENT_HELD = 2.0
# A corrected turn's emotion and valence were as wrong as its sentiment. Held fast, they keep it from being learnt.
_FEELINGS_HELD = 0.05


def to_example(lesson: Lesson) -> Example:
    """The lesson with its recent history. Only the last turn has a label."""
    read = history(lesson.turns)[-HISTORY_TURNS:]
    turns: list[dict[str, object]] = [{"speaker": reading.speaker, "text": reading.text} for reading in read]
    turns[-1]["sentiment"] = list(lesson.sentiment)
    return to_examples(Record.of({"scenario": lesson.conversation, "turns": turns}, "a correction"))[0]


@dataclass(frozen=True, slots=True)
class Sweep:
    """One run's samples, which the trial and the candidate share. `old` has each epoch's draw.

    A sample's `targets` are the logits that a turn is held to (NaN for a lesson's history), then a lesson's label set.
    """

    start: Network
    encoder: FrozenEncoder
    new: list[Example]
    old: list[list[Example]]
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
        epochs = max(_EPOCHS, math.ceil(_FEWEST_STEPS / math.ceil(len(new) / _LESSONS_A_STEP)))
        corrected_again = {lesson.turns for lesson in new}
        earlier = [lesson for lesson in earlier if lesson.turns not in corrected_again]
        recalled = min(len(earlier), int(size * _EARLIER_SHARE))
        # Token states take about 20 kB a conversation, so a very large batch sweeps a part of the corpus.
        lines = rng.sample(corpus.old, min(len(corpus.old), _MOST_CONVERSATIONS))
        lessons = [rng.sample(earlier, recalled) for _ in range(epochs)]
        conversations = [rng.choices(lines, k=size - recalled) for _ in range(epochs)]

        examples: dict[Lesson | str, Example] = {}
        examples |= {lesson: to_example(lesson) for lesson in dict.fromkeys(x for xs in (new, *lessons) for x in xs)}
        examples |= {line: parse(line) for line in dict.fromkeys(line for drawn in conversations for line in drawn)}
        encoder.add(sentences_of(examples.values()))
        held = _held_logits(lineage, encoder, list(examples.values()))
        samples = {
            key: _sample(example, logits, is_lesson=isinstance(key, Lesson))
            for (key, example), logits in zip(examples.items(), held, strict=True)
        }
        old = [[samples[x] for x in a] + [samples[x] for x in b] for a, b in zip(lessons, conversations, strict=True)]
        whiteners = _whiteners(encoder, [parse(line) for line in lines[:_WHITENING_SENTENCES]])
        return cls(lineage.previous, encoder, [samples[lesson] for lesson in new], old, ratio, whiteners, seed)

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
            pace = min(1, math.sqrt(_FEWEST_STEPS / len(steps)))  # a long run would wander further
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
        return torch.where(members[:, 0].isnan(), _SENTIMENT_HELD * sentiment + feelings, taught) + signals


def _held_logits(lineage: Lineage, encoder: FrozenEncoder, examples: Sequence[Example]) -> list[Tensor]:
    """Halfway between the previous version and the origin, so that each version takes back half of any drift."""
    previous = predict(lineage.previous, encoder, examples)
    if lineage.origin is lineage.previous:
        return previous
    return [(a + b) / 2 for a, b in zip(previous, predict(lineage.origin, encoder, examples), strict=True)]


def _sample(example: Example, held: Tensor, *, is_lesson: bool) -> Example:
    targets = np.concatenate([held.numpy(), example.targets[:, SENTIMENT]], 1)
    if is_lesson:
        targets[:-1] = np.nan
    else:
        targets[:, OUTPUTS:] = np.nan
    return replace(example, targets=targets)


def _whiteners(encoder: FrozenEncoder, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """For the tokens that word attention scores, and for the sentences that it pools."""
    sentences = [example.sentences[-1][0] for example in examples]
    encoder.add(sentences)
    states = [torch.from_numpy(encoder.states[sentence]).float() for sentence in sentences]
    return whitener(torch.cat(states)), whitener(torch.stack([tokens.mean(0) for tokens in states]))
