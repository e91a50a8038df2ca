"""Corrections as rehearsal sees them. Free of torch."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from moodline.conversation import CUSTOMER, Turn
from moodline.errors import MoodlineError
from moodline.mood import LEVELS

MIN_LESSONS = 20
MIN_CONVERSATIONS = 2
_HELD_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Lesson:
    """One correction. `sentiment` holds every level that agrees with the last of the `turns`, a customer's."""

    conversation: str
    turns: tuple[Turn, ...] = field(repr=False)  # or a log could show what the customer wrote
    sentiment: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.turns or self.turns[-1].speaker != CUSTOMER:
            raise MoodlineError("A correction must end with the customer's turn that it labels.")
        if not self.sentiment or not set(self.sentiment) <= set(LEVELS):
            raise MoodlineError(f"A correction's sentiment must be one or more of {', '.join(LEVELS)}.")


def require_enough(conversations: Collection[str]) -> None:
    """Given each lesson's conversation, raise unless there are enough to learn from some and be tested on others."""
    count = len(conversations)
    if count < MIN_LESSONS:
        raise MoodlineError(
            f"Retraining needs at least {MIN_LESSONS} new corrections, and has {count}. "
            f"Correct {MIN_LESSONS - count} more, and retrain then."
        )
    if len(set(conversations)) < MIN_CONVERSATIONS:
        raise MoodlineError(
            f"All {count} new corrections come from one conversation, so none can be held out to test the "
            "result on. Correct turns of other conversations too, and retrain then."
        )


def held_out(lessons: Sequence[Lesson], seed: int) -> list[bool]:
    """Which lessons to test on: whole conversations, about a quarter of the lessons, and never more than half."""
    sizes = Counter(lesson.conversation for lesson in lessons)
    held, count = set(), 0
    for conversation in random.Random(seed).sample(list(sizes), len(sizes)):
        if count < _HELD_SHARE * len(lessons) and count + sizes[conversation] <= len(lessons) / 2:
            held.add(conversation)
            count += sizes[conversation]
    return [lesson.conversation in held for lesson in lessons]
