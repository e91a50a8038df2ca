"""The layout of the network's outputs, and how they become a Mood."""

from collections.abc import Collection, Sequence
from functools import cache
from operator import mul

from moodline.mood import (
    DIMENSIONS,
    EMOTIONS,
    LEVEL_SCORES,
    LEVELS,
    POLARITIES,
    POLARITY_OF,
    SIGNALS,
    Forecast,
    Mood,
    Prospect,
)
from moodline.scoring.folder import Manifest

SENTIMENT = slice(0, len(LEVELS))
EMOTION = slice(SENTIMENT.stop, SENTIMENT.stop + len(EMOTIONS))
DIMENSION = slice(EMOTION.stop, EMOTION.stop + len(DIMENSIONS))
SIGNAL = slice(DIMENSION.stop, DIMENSION.stop + len(SIGNALS))
OUTPUTS = SIGNAL.stop

# In a language that the model does not know, no polarity gets more than an even chance.
_UNSUPPORTED_TRUST = 0.25
_NO_IDEA = (1 / 6, 1 / 6, 1 / 3, 1 / 6, 1 / 6)
_DIGITS = 5


def _polarity(levels: Sequence[float]) -> str:
    shares = (levels[0] + levels[1], levels[2], levels[3] + levels[4])
    return POLARITIES[shares.index(max(shares))]


@cache
def _places(names: tuple[str, ...], polarity: str) -> list[int]:
    return [place for place, name in enumerate(names) if POLARITY_OF[name] == polarity]


def _likeliest(names: tuple[str, ...], shares: Sequence[float], polarity: str) -> str:
    return names[max(_places(names, polarity), key=shares.__getitem__)]


def _score(levels: Sequence[float]) -> float:
    return round(sum(map(mul, levels, LEVEL_SCORES)), _DIGITS)


def _emotion(outputs: Sequence[float], polarity: str, trained: Collection[str]) -> str | None:
    return _likeliest(EMOTIONS, outputs[EMOTION], polarity) if "emotion" in trained else None


def _trained(names: Sequence[str], values: Sequence[float], trained: Collection[str]) -> dict[str, float]:
    return {name: round(value, _DIGITS) for name, value in zip(names, values, strict=True) if name in trained}


def to_mood(outputs: Sequence[float], forecast: Forecast | None, language: str, manifest: Manifest) -> Mood:
    """The label and the emotion are chosen within the likeliest polarity, so that they never contradict it."""
    levels = outputs[SENTIMENT]
    supported = language in manifest.languages
    if not supported:
        levels = [blind + _UNSUPPORTED_TRUST * (share - blind) for share, blind in zip(levels, _NO_IDEA, strict=True)]
    polarity = _polarity(levels)
    label = _likeliest(LEVELS, levels, polarity)
    probabilities = _trained(LEVELS, levels, LEVELS)
    dimensions = _trained(DIMENSIONS, outputs[DIMENSION], manifest.outputs)
    return Mood(
        label=label,
        polarity=polarity,
        score=_score(levels),
        confidence=probabilities[label],
        probabilities=probabilities,
        emotion=_emotion(outputs, polarity, manifest.outputs),
        valence=dimensions.get("valence"),
        activation=dimensions.get("activation"),
        dominance=dimensions.get("dominance"),
        signals=_trained(SIGNALS, outputs[SIGNAL], manifest.outputs) or None,
        forecast=forecast,
        language=language,
        language_supported=supported,
        model=manifest.name,
    )


def to_forecast(
    prospects: Sequence[Sequence[Sequence[float]]], risk: float, change: float, trained: Collection[str]
) -> Forecast:
    """`prospects` is [speaker, exchange, level and emotion]. `change` is in units of the trend's threshold."""
    customer, agent = (
        tuple(Prospect(_score(p[SENTIMENT]), _emotion(p, _polarity(p[SENTIMENT]), trained)) for p in speaker)
        for speaker in prospects
    )
    trend = "worsening" if change <= -1 else "improving" if change >= 1 else "steady"
    return Forecast(customer, agent, trend, round(risk, _DIGITS))
