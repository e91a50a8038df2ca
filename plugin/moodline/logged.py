"""A turn with everything that is known about it: what the rules read and the store keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from moodline.conversation import Turn
from moodline.decision import Decision
from moodline.mood import Mood

FALLBACK_INTENT = "nlu_fallback"
RECORDING = "call"


@dataclass(frozen=True, slots=True)
class LoggedTurn:
    """`held` marks a customer's turn while a person had the conversation, and `response` names what the bot said.

    `source` is how the turn reached Moodline, and so how a reply gets back: "rasa", "api", or RECORDING, in
    which it has a `start` in seconds.
    """

    speaker: str
    text: str
    author: str | None = None
    id: str = ""
    time: float = 0.0
    operator: str | None = None
    source: str | None = None
    channel: str | None = None
    intent: str | None = None
    response: str | None = None
    tone: str | None = None
    start: float | None = None
    slots: dict[str, Any] = field(default_factory=dict)
    fallback: bool = False
    held: bool = False
    mood: Mood | None = None
    decision: Decision | None = None

    @classmethod
    def of(cls, turn: Turn, fields: Mapping[str, Any], mood: Mood | None) -> "LoggedTurn":
        """A transcript's turn, with those of its other fields that rules read."""
        named: dict[str, Any] = {name: str(fields[name]) for name in ("channel", "intent") if fields.get(name)}
        slots = fields.get("slots")
        return cls(
            turn.speaker,
            turn.text,
            turn.author,
            **named,
            tone=turn.voice.tone if turn.voice else None,
            slots=slots if isinstance(slots, dict) else {},
            fallback=_is_true(fields.get("fallback")) or fields.get("intent") == FALLBACK_INTENT,
            held=_is_true(fields.get("held")),
            mood=mood,
        )

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "LoggedTurn":
        """The inverse of `to_dict`."""
        known = {name: value for name in cls.__slots__ if (value := fields.get(name)) is not None}
        for name, parse in ("mood", Mood.from_dict), ("decision", Decision.from_dict):
            if name in known:
                known[name] = parse(known[name])
        return cls(**known)

    @property
    def turn(self) -> Turn:
        return Turn(self.speaker, self.text, self.author)

    def to_dict(self) -> dict[str, Any]:
        """The turn as a transcript gives it, without the fields that are empty."""
        fields = {name: value for name in self.__slots__ if (value := getattr(self, name)) or name == "text"}
        if self.start is not None:
            fields["start"] = self.start
        return fields | {name: fields[name].to_dict() for name in ("mood", "decision") if name in fields}


def _is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "1", "yes")
