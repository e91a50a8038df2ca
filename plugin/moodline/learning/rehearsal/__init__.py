"""Learn from operators' corrections by sweep rehearsal, behind a gate. Only `rehearse` needs torch."""

from typing import TYPE_CHECKING, Any

from moodline.learning.rehearsal.lessons import MIN_CONVERSATIONS, MIN_LESSONS, Lesson, require_enough
from moodline.learning.rehearsal.verdict import Check, Verdict

if TYPE_CHECKING:
    from moodline.learning.rehearsal.retraining import rehearse

__all__ = ["MIN_CONVERSATIONS", "MIN_LESSONS", "Check", "Lesson", "Verdict", "rehearse", "require_enough"]


def __getattr__(name: str) -> Any:
    if name == "rehearse":
        from moodline.learning.rehearsal.retraining import rehearse

        return rehearse
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
