"""The labels that a transcript may give a turn."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from moodline.errors import MoodlineError
from moodline.mood import DIMENSIONS, EMOTIONS, LEVELS, POLARITY_OF, SIGNALS


@dataclass(frozen=True, slots=True)
class Labels:
    """`sentiment` and `emotion` hold every name that agrees with the turn; `dimensions` run from -1 to 1."""

    sentiment: tuple[str, ...] = ()
    emotion: tuple[str, ...] = ()
    dimensions: dict[str, float] = field(default_factory=dict)
    signals: dict[str, float] = field(default_factory=dict)

    @property
    def polarity(self) -> str | None:
        """The polarity, if all of the sentiment labels share one."""
        polarities = {POLARITY_OF[level] for level in self.sentiment}
        return polarities.pop() if len(polarities) == 1 else None

    def __bool__(self) -> bool:
        return bool(self.sentiment or self.emotion or self.dimensions or self.signals)


def parse_labels(turn: Mapping[str, Any]) -> Labels:
    """Read a turn's label fields. `label` stands in for a missing `sentiment` when it names a level."""
    sentiment, label = turn.get("sentiment"), turn.get("label")
    if not sentiment and isinstance(label, str) and _spelled(label) in LEVELS:
        sentiment = label
    return Labels(
        sentiment=_names("sentiment", sentiment, LEVELS),
        emotion=_names("emotion", turn.get("emotion"), EMOTIONS),
        dimensions={name: _dimension(name, turn[name]) for name in DIMENSIONS if turn.get(name) not in (None, "")},
        signals=_signals(turn.get("signals")),
    )


def parse_correction(value: object, *, three_levels: bool = False) -> tuple[str, ...]:
    """The levels that an operator's label allows. Of `three_levels`, "negative" also allows "very_negative"."""
    levels = _names("sentiment", value, LEVELS)
    if not levels:
        raise MoodlineError(f'"sentiment" is empty. Use {", ".join(LEVELS)}.')
    return tuple(level for level in LEVELS if level in levels or (three_levels and POLARITY_OF[level] in levels))


def _spelled(name: object) -> str:
    return re.sub(r"[\s-]+", "_", normalize("NFKC", str(name)).strip().lower())


def _names(key: str, value: object, valid: tuple[str, ...]) -> tuple[str, ...]:
    if value is None:
        return ()
    given = value if isinstance(value, list) else re.split(r"[|,;]", str(value))
    names = {_spelled(name) for name in given} - {""}
    if unknown := sorted(names.difference(valid)):
        raise MoodlineError(f'"{key}" has no value "{unknown[0][:30]}". Use {", ".join(valid)}.')
    return tuple(name for name in valid if name in names)


def _dimension(name: str, value: object) -> float:
    # Published mean ratings stray half a point past the scale.
    return (_number(name, value, 1, 5, slack=0.5) - 3) / 2


def _signals(value: object) -> dict[str, float]:
    if value in (None, ""):
        return {}
    if isinstance(value, Mapping):
        _names("signals", list(value), SIGNALS)
        return {_spelled(name): _number(name, share, 0, 1) for name, share in value.items()}
    present = _names("signals", value, SIGNALS)
    return {name: float(name in present) for name in SIGNALS}


def _number(name: str, value: Any, low: int, high: int, slack: float = 0) -> float:
    try:
        number = float(normalize("NFKC", value).replace(",", ".") if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        number = float("nan")
    if not low - slack <= number <= high + slack:
        raise MoodlineError(f'"{name}" must be a number from {low} to {high}.')
    return min(max(number, low), high)
