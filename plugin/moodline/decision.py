"""What a rule decided, and why."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

EMPATHIZE = "empathize"
ALERT = "alert"
HANDOFF = "handoff"
ACTIONS = (EMPATHIZE, ALERT, HANDOFF)
PRIORITIES = ("low", "normal", "high", "urgent")


@dataclass(frozen=True, slots=True)
class Decision:
    """`values` are the ones that fired the rule. A decision that is `recorded_only` changed nothing for anybody."""

    action: str
    rule: str
    values: dict[str, Any] = field(default_factory=dict)
    queue: str | None = None
    priority: str | None = None
    response: str | None = None
    recorded_only: bool = False

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name in self.__slots__ if (value := getattr(self, name))}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Decision":
        return cls(**{name: fields[name] for name in cls.__slots__ if name in fields})
