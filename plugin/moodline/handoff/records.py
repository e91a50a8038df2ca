"""A handoff, and what is on its way to the customer."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

WAITING = "waiting"
TAKEN = "taken"
RETURNED = "returned"
CLOSED = "closed"

# How a handoff ends when no operator ends it. Each is also the name of the line that tells the customer.
NOBODY = "nobody"
TIMEOUT = "timeout"
VANISHED = "vanished"
CANCELLED = "cancelled"
MISSED = (NOBODY, TIMEOUT, VANISHED)
# Passed to the builder's own action, which Moodline cannot follow.
TRANSFERRED = "transferred"


@dataclass(frozen=True, slots=True)
class Handoff:
    """`turn` is the id of the one at which it began. `decision` is None where an operator stepped in unasked."""

    id: str
    conversation: str
    state: str
    opened: float
    outcome: str | None = None
    queue: str | None = None
    priority: str | None = None
    operator: str | None = None
    turn: str | None = None
    decision: dict[str, Any] | None = None
    source: str | None = None
    channel: str | None = None
    taken: float | None = None
    ended: float | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Handoff":
        return cls(**{name: row[name] for name in cls.__slots__})

    @property
    def is_open(self) -> bool:
        return self.state in (WAITING, TAKEN)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True, slots=True)
class Delivery:
    """An operator's `text`, or the name of one of Moodline's lines. One that is not in the store has no `time`."""

    conversation: str
    id: str
    time: float
    line: str | None = None
    text: str | None = None
    operator: str | None = None
    source: str | None = None
    channel: str | None = None

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Delivery":
        return cls(**{name: row[name] for name in cls.__slots__})

    def stored_time(self, now: float) -> float:
        """Replies are stored when they are written, so the line that introduces them must not be stored as later."""
        return self.time if self.line == TAKEN else now
