"""Transcripts as training examples."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moodline.conversation import AGENT, Reading, Voice, history
from moodline.errors import MoodlineError
from moodline.labels import Labels
from moodline.mood import DIMENSIONS, EMOTIONS, LEVELS, SIGNALS
from moodline.scoring.cues import Surface, cues, surface
from moodline.scoring.folder import Shape
from moodline.scoring.outputs import DIMENSION, EMOTION, SENTIMENT, SIGNAL
from moodline.scoring.text import normalize, sentences
from moodline.transcripts import Record, read_all

MAX_TURNS = 128
MAX_WEIGHT = 100
_ENOUGH_LABELS = 5
_PAST = Shape(0).past


@dataclass(frozen=True, slots=True)
class Example:
    """A conversation. `targets` is [turns, OUTPUTS]: 1 for each name in a label set, and NaN where nothing is known.

    It is drawn `weight` times an epoch on average. Examples of one `group` stay on one side of any split.
    """

    sentences: list[list[str]]
    cues: NDArray[np.float32]
    agents: NDArray[np.float32]
    targets: NDArray[np.float32]
    weight: float
    group: str
    language: str | None
    voices: Sequence[Voice | None] = ()

    @property
    def labelled(self) -> NDArray[np.intp]:
        return np.flatnonzero(~np.isnan(self.targets).all(1))


def sentences_of(examples: Iterable[Example]) -> set[str]:
    return {sentence for example in examples for message in example.sentences for sentence in message}


def read_examples(paths: Iterable[Path]) -> list[Example]:
    return [example for record in read_all(paths) for example in to_examples(record)]


def to_examples(record: Record, read: Sequence[Reading] | None = None) -> list[Example]:
    """One example, or several for more than MAX_TURNS turns. They are `read` as in scoring, unless given."""
    read, labels = read or history(record.turns), record.labels()
    weight, language = record.fields.get("weight", 1), record.fields.get("language")
    if not isinstance(weight, (int, float)) or not 0 < weight <= MAX_WEIGHT:
        raise MoodlineError(f'{record.place}: "weight" must be a number above 0 and at most {MAX_WEIGHT}.')
    texts = [normalize(reading.text) for reading in read]
    agents = [reading.speaker == AGENT for reading in read]
    turn_cues = _cues([surface(text) for text in texts], agents)
    return [
        Example(
            sentences=[sentences(text) for text in texts[part]],
            cues=np.array(turn_cues[part], np.float32),
            agents=np.array(agents[part], np.float32),
            targets=np.array([_target(labels[reading.place]) for reading in read[part]], np.float32),
            weight=weight,
            group=str(record.fields.get("scenario", record.place)),
            language=language if isinstance(language, str) else None,
            voices=[reading.voice for reading in read[part]],
        )
        for part in (slice(start, start + MAX_TURNS) for start in range(0, len(read), MAX_TURNS))
    ]


def _cues(surfaces: Sequence[Surface], agents: Sequence[bool]) -> list[list[float]]:
    return [
        cues(surfaces[turn], (surfaces[i] for i in range(max(0, turn - _PAST), turn) if agents[i] == agents[turn]))
        for turn in range(len(surfaces))
    ]


def _target(labels: Labels) -> list[float]:
    return [
        *(level in labels.sentiment if labels.sentiment else math.nan for level in LEVELS),
        *(emotion in labels.emotion if labels.emotion else math.nan for emotion in EMOTIONS),
        *(labels.dimensions.get(name, math.nan) for name in DIMENSIONS),
        *(labels.signals.get(name, math.nan) for name in SIGNALS),
    ]


def trainable_outputs(examples: Sequence[Example]) -> list[str]:
    """The outputs that the examples have labels for. A signal needs turns both with it and without."""
    targets = np.concatenate([example.targets for example in examples]) if examples else np.zeros((0, SIGNAL.stop))
    known = (~np.isnan(targets)).sum(0)
    either = np.minimum((targets > 0.5).sum(0), (targets < 0.5).sum(0))
    counts = {
        "sentiment": known[SENTIMENT.start],
        "emotion": known[EMOTION.start],
        **dict(zip(DIMENSIONS, known[DIMENSION], strict=True)),
        **dict(zip(SIGNALS, either[SIGNAL], strict=True)),
    }
    if counts["sentiment"] < _ENOUGH_LABELS:
        raise MoodlineError(
            f'Training needs at least {_ENOUGH_LABELS} turns with a "sentiment", and found {counts["sentiment"]}. '
            f"Use {', '.join(LEVELS)}, or a list of them."
        )
    return [name for name, count in counts.items() if count >= _ENOUGH_LABELS]
