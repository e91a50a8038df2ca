"""The values that a condition can test. A value that is not known is None."""

from collections.abc import Callable
from typing import Any

from moodline.mood import DIMENSIONS, SIGNALS
from moodline.rules.course import Moment

Fact = Callable[[Moment], Any]


def _of_mood(name: str) -> Fact:
    return lambda moment: moment.mood and getattr(moment.mood, name)


def _signal(name: str) -> Fact:
    return lambda moment: moment.mood and (moment.mood.signals or {}).get(name)


def _of_forecast(name: str) -> Fact:
    return lambda moment: moment.mood and moment.mood.forecast and getattr(moment.mood.forecast, name)


def _expected_score(moment: Moment) -> float | None:
    return moment.mood.forecast.customer[0].score if moment.mood and moment.mood.forecast else None


def _change(moment: Moment) -> float | None:
    return None if moment.mood is None or moment.first_score is None else moment.mood.score - moment.first_score


def slot(name: str) -> Fact:
    """A slot that is not set is known to be empty, so it reads as "" and not as None."""
    return lambda moment: "" if (value := moment.turn.slots.get(name)) is None else value


FACTS: dict[str, Fact] = {
    **{name: _of_mood(name) for name in ("label", "polarity", "score", "confidence", "emotion", "language")},
    **{name: _of_mood(name) for name in DIMENSIONS},
    **{name: _signal(name) for name in SIGNALS},
    "trend": _of_forecast("trend"),
    "risk": _of_forecast("risk"),
    "expected_score": _expected_score,
    "change": _change,
    "fallbacks": lambda moment: moment.fallbacks,
    "tone": lambda moment: moment.turn.tone,
    "turn": lambda moment: moment.number,
    "intent": lambda moment: moment.turn.intent or "",
    "channel": lambda moment: moment.turn.channel or "",
}
