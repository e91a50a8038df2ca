"""The papers' corpora as training examples. Each utterance is a turn, as the papers have it."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from moodline.conversation import Reading
from moodline.learning.examples import Example, to_examples
from moodline.learning.losses import label_loss, set_loss
from moodline.mood import EMOTIONS, LEVELS, POLARITIES, POLARITY_OF
from moodline.scoring.outputs import EMOTION, OUTPUTS, SENTIMENT
from moodline.transcripts import Record, read_transcripts

MELD_EMOTIONS = ("neutral", "joy", "surprise", "anger", "sadness", "fear", "disgust")


@dataclass(frozen=True)
class Classes:
    """Which of the network's outputs a corpus is judged on. `members` [outputs, classes] puts each in its class."""

    outputs: slice
    members: np.ndarray
    loss: Callable = label_loss

    def shares(self, logits: np.ndarray) -> np.ndarray:
        return torch.from_numpy(logits[:, self.outputs]).softmax(-1).numpy() @ self.members

    def predicted(self, logits: np.ndarray) -> np.ndarray:
        return self.shares(logits).argmax(1)

    def truth(self, examples: Sequence[Example]) -> np.ndarray:
        """Each turn's class, or -1 if its labels do not name exactly one."""
        named = np.concatenate([example.targets[:, self.outputs] for example in examples]) @ self.members > 0
        return np.where(named.sum(1) == 1, named.argmax(1), -1)


def _meld_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    return set_loss(logits[:, SEVEN.outputs], labels[:, SEVEN.outputs]).mean()


THREE = Classes(SENTIMENT, np.array([[POLARITY_OF[level] == name for name in POLARITIES] for level in LEVELS], float))
SIX = Classes(EMOTION, np.eye(len(EMOTIONS)))
# The emotion head has six places, so MELD's seven borrow the first outputs.
SEVEN = Classes(slice(len(MELD_EMOTIONS)), np.eye(len(MELD_EMOTIONS)), _meld_loss)


@dataclass(frozen=True)
class Corpus:
    """If its speakers are `peers`, and not a customer and an agent, training swaps their roles half of the time."""

    name: str
    classes: Classes
    train: list[Example]
    test: list[Example]
    peers: bool = False


def iemocap(data: Path) -> Corpus:
    """Sessions 1 to 4 against session 5. Utterances outside the six classes are read, and not scored."""
    names = {name[:3]: name for name in EMOTIONS}

    def examples(record: Record) -> list[Example]:
        for turn in record.fields["turns"]:
            turn["emotion"] = names.get(turn["label"])
            turn["sentiment"] = turn["sentiment"] if turn["emotion"] else None
        return _utterances(record)

    return Corpus("IEMOCAP", SIX, *_sides(data, "iemocap", examples), peers=True)


def meld(data: Path) -> Corpus:
    def examples(record: Record) -> list[Example]:
        targets = np.full((len(record.turns), OUTPUTS), np.nan, np.float32)
        targets[:, SEVEN.outputs] = [[t["label"] == name for name in MELD_EMOTIONS] for t in record.fields["turns"]]
        return [replace(example, targets=targets) for example in _utterances(record)]

    return Corpus("MELD", SEVEN, *_sides(data, "meld", examples), peers=True)


def jddc(data: Path) -> Corpus:
    """A fifth of the conversations are the test set, as in the paper."""
    examples = _read(data / "research/jddc.all.jsonl")
    test, train = hold_out(examples, 0.2, 0)
    return Corpus("JDDC", THREE, train, test)


def message_folds(data: Path, language: str, folds: int) -> list[Corpus]:
    """Cross-validation over the messages of one polarity. Copies of a text stay in one fold."""
    name, files = {
        "en": ("airline with UCI", ["research/airline.all", "open/uci.train"]),
        "it": ("SENTIPOLC", ["research/sentipolc.all"]),
    }[language]
    messages = [
        replace(example, group=" ".join(example.sentences[0]))
        for file in files
        for example in _read(data / f"{file}.jsonl")
        if THREE.truth([example])[0] >= 0
    ]
    fold_of = {group: place % folds for place, group in enumerate(_shuffled_groups(messages, 0))}
    return [
        Corpus(
            name,
            THREE,
            train=[message for message in messages if fold_of[message.group] != fold],
            test=[message for message in messages if fold_of[message.group] == fold],
        )
        for fold in range(folds)
    ]


def hold_out(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """A share of the groups, and the rest."""
    groups = _shuffled_groups(examples, seed)
    held = set(groups[: round(share * len(groups))])
    return [e for e in examples if e.group in held], [e for e in examples if e.group not in held]


def _shuffled_groups(examples: Sequence[Example], seed: int) -> list[str]:
    groups = sorted({example.group for example in examples})
    return random.Random(seed).sample(groups, len(groups))


def _utterances(record: Record) -> list[Example]:
    read = [Reading(place, turn.speaker, turn.text, False) for place, turn in enumerate(record.turns)]
    return [replace(example, group=str(record.fields["id"])) for example in to_examples(record, read)]


def _read(path: Path, examples: Callable[[Record], list[Example]] = _utterances) -> list[Example]:
    return [example for record in read_transcripts(path) for example in examples(record)]


def _sides(data: Path, name: str, examples: Callable[[Record], list[Example]]) -> list[list[Example]]:
    return [_read(data / f"research/{name}.{side}.jsonl", examples) for side in ("train", "test")]
