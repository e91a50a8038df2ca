"""Moodline reads how a customer feels from the whole conversation."""

from typing import TYPE_CHECKING, Any

from moodline.conversation import Turn
from moodline.errors import MoodlineError
from moodline.mood import Explanation, Forecast, Mood

if TYPE_CHECKING:
    from moodline.scoring.scorer import Scorer

__all__ = ["Explanation", "Forecast", "Mood", "MoodlineError", "Scorer", "Turn"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `moodline --help` does not wait for onnxruntime.
    if name == "Scorer":
        from moodline.scoring.scorer import Scorer

        return Scorer
    raise AttributeError(f"module 'moodline' has no attribute {name!r}")
