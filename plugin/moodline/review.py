"""Which turns an operator should label next. Free of torch."""

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from moodline.mood import LEVELS, POLARITIES, POLARITY_OF, Mood

# What remains of a turn's worth for each turn ahead of it with the same words, or from the same conversation.
_SAME_WORDS = 0.1
_SAME_CONVERSATION = 0.7
_UNSUPPORTED = 0.1
_WORD = re.compile(r"[^\W\d_]+")


class Candidate(NamedTuple):
    """A customer's turn that has no correction yet."""

    conversation: str
    text: str
    mood: Mood


def review_order(candidates: Sequence[Candidate], limit: int | None = None) -> list[int]:
    """The places of the candidates, or of the first `limit`, from the label that would teach most to the least.

    A turn is worth as much as the model is torn between two polarities, less if its like is already ahead of it.
    """
    doubts = [_doubt(candidate.mood) for candidate in candidates]
    wordings = [" ".join(_WORD.findall(c.text[:500].casefold())) or c.text.strip() for c in candidates]
    # Ranks within each wording and conversation are settled in one pass, so many copies cost no more than few.
    said: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    worth = [0.0] * len(candidates)
    for place in sorted(range(len(candidates)), key=lambda place: -doubts[place]):
        wording, conversation = wordings[place], candidates[place].conversation
        if wording:
            worth[place] = doubts[place] * _SAME_WORDS ** said[wording] * _SAME_CONVERSATION ** asked[conversation]
            asked[conversation] += not said[wording]
            said[wording] += 1
    return heapq.nlargest(len(candidates) if limit is None else limit, range(len(candidates)), worth.__getitem__)


def _doubt(mood: Mood) -> float:
    """One minus the lead of the likeliest polarity. A language that the model lacks only looks doubtful."""
    shares = (sum(mood.probabilities[level] for level in LEVELS if POLARITY_OF[level] == p) for p in POLARITIES)
    _, second, first = sorted(shares)
    return (1 - first + second) * (1 if mood.language_supported else _UNSUPPORTED)
