"""Scoring for callers on an event loop, where every millisecond holds up every customer."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from moodline.conversation import Turn
from moodline.mood import Mood
from moodline.scoring.scorer import Scorer
from moodline.scoring.text import SENTENCE_BYTES

# How much unread history the event loop may wait for, in bytes: about forty ordinary turns.
BUDGET = 4500
# How long one customer may wait for more than that, in seconds: about two thousand turns.
DEADLINE = 5
_TURN_COST = 40
_MAX_WAITING = 256


def warm_up(scorer: Scorer) -> None:
    scorer.score("Load spaCy now, not on a customer's turn. " * (SENTENCE_BYTES // 20))


def _cost(text: str) -> int:
    return _TURN_COST + len(text[:BUDGET].encode(errors="replace"))


def _first_affordable(scorer: Scorer, turns: Sequence[Turn]) -> int:
    """The turn from which the conversation can be scored within BUDGET, which is 0 if it is short or known."""
    start, spent = len(turns) - 1, 0
    while start and (spent := spent + _cost(turns[start - 1].text)) <= BUDGET:
        start -= 1
    # The reply just before the last turn is always new, so it does not show that the conversation is.
    return start if start and sum(map(_cost, scorer.unread(turns)[:-2])) > BUDGET else 0


class PromptScorer:
    """Reads a long, uncached conversation in the background. Until that is done, it scores from the latest turns."""

    def __init__(self, current: Callable[[], Scorer]) -> None:
        self._current = current
        self._background = ThreadPoolExecutor(1, "moodline")
        self._room = threading.Semaphore(_MAX_WAITING)
        self._beside = ThreadPoolExecutor(1, "moodline")
        self._begun: tuple[Sequence[Turn], Future[tuple[Mood, bool]]] | None = None
        warm_up(current())

    async def catch_up(self, turns: Sequence[Turn], seconds: float = DEADLINE) -> None:
        """Wait, while the loop serves others, until `score` can use the whole history or the time is up."""
        deadline = time.monotonic() + seconds
        # More than once if a new version comes meanwhile.
        while _first_affordable(scorer := self._current(), turns) and (left := deadline - time.monotonic()) > 0:
            if not (reading := self._read_behind(scorer, turns)):
                return
            try:
                await asyncio.wait_for(asyncio.wrap_future(reading), left)
            except asyncio.TimeoutError:
                return

    def begin(self, turns: Sequence[Turn]) -> None:
        """Start on turns that `score` is about to be asked for, on another core, while the caller does other work."""
        self._begun = turns, self._beside.submit(self._score, turns)
        time.sleep(0)  # hands over the interpreter until the encoder, which does not need it, is running

    def score(self, turns: Sequence[Turn]) -> tuple[Mood, bool]:
        """The last turn's mood, and whether the whole history went into it."""
        begun, self._begun = self._begun, None
        return begun[1].result() if begun and begun[0] == turns else self._score(turns)

    def _score(self, turns: Sequence[Turn]) -> tuple[Mood, bool]:
        scorer = self._current()
        if start := _first_affordable(scorer, turns):
            self._read_behind(scorer, turns)
        return scorer.score(turns[start:]), not start

    def _read_behind(self, scorer: Scorer, turns: Sequence[Turn]) -> Future[Mood] | None:
        if not self._room.acquire(blocking=False):
            return None
        reading = self._background.submit(scorer.score, turns)
        reading.add_done_callback(lambda _: self._room.release())
        return reading
