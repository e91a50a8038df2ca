"""Two versions on the same labelled turns."""

from collections.abc import Iterable
from typing import NamedTuple

from moodline.learning.rehearsal import Lesson
from moodline.mood import POLARITY_OF
from moodline.scoring.parallel import ordered_map
from moodline.scoring.scorer import Scorer


class Outcome(NamedTuple):
    """Each version's polarity for a labelled turn."""

    lesson: Lesson
    polarities: tuple[str, ...]

    def is_right(self, which: int) -> bool:
        return self.polarities[which] in {POLARITY_OF[level] for level in self.lesson.sentiment}


def compare(scorers: Iterable[Scorer], lessons: Iterable[Lesson]) -> list[Outcome]:
    both = tuple(scorers)
    return list(ordered_map(lambda one: Outcome(one, tuple(s.score(one.turns).polarity for s in both)), lessons))
