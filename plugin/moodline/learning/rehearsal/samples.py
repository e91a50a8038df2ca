"""Lessons and the corpus's conversations as training samples.

A sample's `targets` are the logits that a turn is held to (NaN in a lesson's history), then its label set, if any.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from moodline.conversation import history
from moodline.learning.batches import predict
from moodline.learning.encoders import FrozenEncoder
from moodline.learning.examples import Example, sentences_of, to_examples
from moodline.learning.rehearsal.corpus import parse
from moodline.learning.rehearsal.lessons import Lesson
from moodline.learning.rehearsal.lineage import Lineage
from moodline.learning.rehearsal.polarity import agrees
from moodline.learning.rehearsal.words import disputed, stems
from moodline.scoring.outputs import SENTIMENT
from moodline.transcripts import Record

HISTORY_TURNS = 24


def to_example(lesson: Lesson) -> Example:
    """The lesson with its recent history. Only the last turn has a label."""
    read = history(lesson.turns)[-HISTORY_TURNS:]
    turns: list[dict[str, object]] = [{"speaker": reading.speaker, "text": reading.text} for reading in read]
    turns[-1]["sentiment"] = list(lesson.sentiment)
    return to_examples(Record.of({"scenario": lesson.conversation, "turns": turns}, "a correction"))[0]


def to_samples(
    lineage: Lineage, encoder: FrozenEncoder, lessons: Iterable[Lesson], lines: Iterable[str], ordinary: Sequence[str]
) -> tuple[dict[Lesson, Example], dict[str, Example], set[str]]:
    """The sample of each lesson and of each line of the corpus, and the words that the lessons dispute."""
    taught = {lesson: to_example(lesson) for lesson in dict.fromkeys(lessons)}
    own = {line: parse(line) for line in dict.fromkeys(lines)}
    encoder.add(sentences_of([*taught.values(), *own.values()]))
    examples = list(taught.values())
    overruled = ~agrees(lineage.origin, encoder, examples)
    words = disputed([" ".join(example.sentences[-1]) for example in examples], overruled.tolist(), ordinary)
    new = [_lesson_sample(*pair) for pair in _with_held(lineage, encoder, examples)]
    old = [_old_sample(*pair, words) for pair in _with_held(lineage, encoder, list(own.values()))]
    return dict(zip(taught, new, strict=True)), dict(zip(own, old, strict=True)), words


def _with_held(lineage: Lineage, encoder: FrozenEncoder, examples: Sequence[Example]) -> list[tuple[Example, Tensor]]:
    """Each example with logits halfway from the previous version's to the origin's, which takes back any drift."""
    if not examples:
        return []
    held = predict(lineage.previous, encoder, examples)
    if lineage.origin is not lineage.previous:
        held = [(a + b) / 2 for a, b in zip(held, predict(lineage.origin, encoder, examples), strict=True)]
    return list(zip(examples, held, strict=True))


def _lesson_sample(example: Example, held: Tensor) -> Example:
    targets = np.concatenate([held.numpy(), example.targets[:, SENTIMENT]], 1)
    targets[:-1] = np.nan
    return replace(example, targets=targets)


def _old_sample(example: Example, held: Tensor, disputed_words: set[str]) -> Example:
    """A turn with a word that the team reads differently would undo the lesson, so its label set is any level."""
    members = np.full_like(example.targets[:, SENTIMENT], np.nan)
    for turn, message in enumerate(example.sentences):
        if not example.agents[turn] and disputed_words & stems(" ".join(message)):
            members[turn] = 1
    return replace(example, targets=np.concatenate([held.numpy(), members], 1))
