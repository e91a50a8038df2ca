"""Audio in, turns with a tone out. It needs the extra `voice`."""

from typing import TYPE_CHECKING, Any

from moodline.errors import needs_extra
from moodline.voice.call import Call, CallTurn

if TYPE_CHECKING:
    from moodline.voice.reader import CallReader

__all__ = ["Call", "CallReader", "CallTurn"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the types above need no extra.
    if name == "CallReader":
        with needs_extra("voice"):
            from moodline.voice.reader import CallReader

        return CallReader
    raise AttributeError(f"module 'moodline.voice' has no attribute {name!r}")
