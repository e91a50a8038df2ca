"""What happens in a conversation, on its way to the store."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from moodline.logged import LoggedTurn


@dataclass(frozen=True, slots=True)
class SessionStart:
    time: float


@dataclass(frozen=True, slots=True)
class Correction:
    """An operator's label for the `turn` with that id, or else for the customer's last turn before `time`."""

    id: str
    time: float
    sentiment: tuple[str, ...]
    operator: str | None = None
    turn: str | None = None


class Entry(NamedTuple):
    conversation: str
    item: LoggedTurn | SessionStart | Correction

    def to_dict(self) -> dict[str, Any]:
        fields = self.item.to_dict() if isinstance(self.item, LoggedTurn) else asdict(self.item)
        return {"conversation": self.conversation, "kind": type(self.item).__name__, "item": fields}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Entry":
        item = fields["item"]
        if fields["kind"] == Correction.__name__:
            return cls(fields["conversation"], Correction(**{**item, "sentiment": tuple(item["sentiment"])}))
        is_turn = fields["kind"] == LoggedTurn.__name__
        return cls(fields["conversation"], LoggedTurn.from_dict(item) if is_turn else SessionStart(**item))
