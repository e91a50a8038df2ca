"""A call that has been read."""

from dataclasses import dataclass
from typing import Any

from moodline.conversation import Turn, Voice


@dataclass(frozen=True, slots=True)
class CallTurn:
    """`start` and `end` are in seconds. Only a customer's turn has a `voice`."""

    speaker: str
    text: str
    start: float
    end: float
    voice: Voice | None = None

    @property
    def tone(self) -> str | None:
        return self.voice.tone if self.voice else None

    def to_dict(self) -> dict[str, Any]:
        heard = {"tone": self.voice.tone, "voice": self.voice._asdict()} if self.voice else {}
        return {"speaker": self.speaker, "text": self.text, "start": self.start, "end": self.end, **heard}


@dataclass(frozen=True, slots=True)
class Call:
    """`customer` is left or right if the speakers were told apart by channel, and otherwise first or second.

    It is None if no customer speaks. `warnings` are sentences for whoever reads the result.
    """

    turns: tuple[CallTurn, ...]
    seconds: float
    language: str
    customer: str | None
    warnings: tuple[str, ...] = ()

    @property
    def conversation(self) -> list[Turn]:
        """The turns as `Scorer` takes them."""
        return [Turn(turn.speaker, turn.text, None, turn.voice) for turn in self.turns]

    def to_dict(self) -> dict[str, Any]:
        """A record of a transcript."""
        return {
            "seconds": self.seconds,
            "language": self.language,
            "customer": self.customer,
            "warnings": list(self.warnings),
            "turns": [turn.to_dict() for turn in self.turns],
        }
