"""Scoring for callers on an event loop, where every millisecond holds up every customer."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from moodline.conversation import Turn
from moodline.mood import Mood
from moodline.scoring.scorer import Scorer
from moodline.scoring.text import SENTENCE_BYTES

# How much unread history a turn may wait for, in bytes: about forty ordinary turns.
BUDGET = 4500
_TURN_COST = 40
_MAX_WAITING = 64


def warm_up(scorer: Scorer) -> None:
    scorer.score("Load spaCy now, not on a customer's turn. " * (SENTENCE_BYTES // 20))


def _cost(text: str) -> int:
    return _TURN_COST + len(text[:BUDGET].encode(errors="replace"))


class PromptScorer:
    """Scores a long, uncached conversation from its latest turns, and reads the rest in the background."""

    def __init__(self, current: Callable[[], Scorer]) -> None:
        self._current = current
        self._background = ThreadPoolExecutor(1, "moodline")
        self._room = threading.Semaphore(_MAX_WAITING)
        self._beside = ThreadPoolExecutor(1, "moodline")
        self._begun: tuple[Sequence[Turn], Future[tuple[Mood, bool]]] | None = None
        warm_up(current())

    def begin(self, turns: Sequence[Turn]) -> None:
        """Start on turns that `score` is about to be asked for, on another core, while the caller does other work."""
        self._begun = turns, self._beside.submit(self._score, turns)
        time.sleep(0)  # hands over the interpreter until the encoder, which does not need it, is running

    def score(self, turns: Sequence[Turn]) -> tuple[Mood, bool]:
        """The last turn's mood, and whether the whole history went into it."""
        begun, self._begun = self._begun, None
        return begun[1].result() if begun and begun[0] == turns else self._score(turns)

    def _score(self, turns: Sequence[Turn]) -> tuple[Mood, bool]:
        scorer, start, spent = self._current(), len(turns) - 1, 0
        while start and (spent := spent + _cost(turns[start - 1].text)) <= BUDGET:
            start -= 1
        # The reply just before the last turn is always new, so it does not show that the conversation is.
        if not start or sum(map(_cost, scorer.unread(turns)[:-2])) <= BUDGET:
            return scorer.score(turns), True
        if self._room.acquire(blocking=False):
            self._background.submit(scorer.score, turns).add_done_callback(lambda _: self._room.release())
        return scorer.score(turns[start:]), False
