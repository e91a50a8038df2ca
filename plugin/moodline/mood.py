"""A mood, and the names of everything in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

LEVELS = ("very_negative", "negative", "neutral", "positive", "very_positive")
LEVEL_SCORES = (-1.0, -0.5, 0.0, 0.5, 1.0)
POLARITIES = ("negative", "neutral", "positive")
EMOTIONS = ("happy", "excited", "sad", "neutral", "angry", "frustrated")
DIMENSIONS = ("valence", "activation", "dominance")
SIGNALS = ("wants_human", "repeating", "abusive")
TRENDS = ("improving", "steady", "worsening")

POLARITY_OF = {
    **dict.fromkeys(["very_negative", "negative", "sad", "angry", "frustrated"], "negative"),
    "neutral": "neutral",
    **dict.fromkeys(["positive", "very_positive", "happy", "excited"], "positive"),
}


@dataclass(frozen=True, slots=True)
class Prospect:
    """How one speaker is expected to feel in one coming exchange."""

    score: float
    emotion: str | None


@dataclass(frozen=True, slots=True)
class Forecast:
    """The next three exchanges. `risk` is the probability that one of the customer's next three turns is negative."""

    customer: tuple[Prospect, ...]
    agent: tuple[Prospect, ...]
    trend: str
    risk: float


@dataclass(frozen=True, slots=True)
class Passage:
    """A word or sentence at `text[start:end]`. `weight` is the score with it minus the score without it."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True, slots=True)
class EarlierTurn:
    """The turn at position `turn`, counted from 0. `weight` is the score with it minus the score without it."""

    turn: int
    weight: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """What weighed most in a mood, heaviest first."""

    words: tuple[Passage, ...]
    sentences: tuple[Passage, ...]
    turns: tuple[EarlierTurn, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Mood:
    """How a speaker feels at one turn. A field that the model was not trained for is None."""

    label: str
    polarity: str
    score: float
    confidence: float
    probabilities: dict[str, float]
    emotion: str | None = None
    valence: float | None = None
    activation: float | None = None
    dominance: float | None = None
    signals: dict[str, float] | None = None
    forecast: Forecast | None = None
    language: str
    language_supported: bool
    model: str
    explanation: Explanation | None = None

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, without the fields that are None."""
        plain: dict[str, Any] = _plain(self)
        return plain

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Mood":
        """The inverse of `to_dict`, less any explanation."""
        known = {name: fields[name] for name in cls.__slots__ if name in fields and name != "explanation"}
        if forecast := known.get("forecast"):
            customer, agent = (
                tuple(Prospect(prospect["score"], prospect.get("emotion")) for prospect in forecast[speaker])
                for speaker in ("customer", "agent")
            )
            known["forecast"] = Forecast(customer, agent, forecast["trend"], forecast["risk"])
        return cls(**known)


def _plain(value: Any) -> Any:
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return dict(value)
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return {name: _plain(field) for name in value.__slots__ if (field := getattr(value, name)) is not None}
