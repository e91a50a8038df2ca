"""The open handoffs, in the order in which operators should take them."""

import time
from typing import Any, NamedTuple

from moodline.decision import PRIORITIES
from moodline.handoff import lifecycle
from moodline.handoff.records import WAITING, Handoff
from moodline.logged import LoggedTurn
from moodline.settings import Settings
from moodline.store.database import Connection
from moodline.store.turns import last_customer_turn


class Queued(NamedTuple):
    """A handoff with its customer's latest turn."""

    handoff: Handoff
    turn: LoggedTurn | None

    def to_dict(self) -> dict[str, Any]:
        return {**self.handoff.to_dict(), "turn": self.turn.to_dict() if self.turn else None}


def queued(connection: Connection, handoff: Handoff) -> Queued:
    return Queued(handoff, last_customer_turn(connection, handoff.conversation))


def read_queue(connection: Connection, settings: Settings) -> list[Queued]:
    """Waiting ones first, by priority, then by their risk plus the share of the longest wait that is used up."""
    now = time.time()

    def urgency(item: Queued) -> tuple[bool, int, float]:
        handoff, mood = item.handoff, item.turn.mood if item.turn else None
        risk = mood.forecast.risk if mood and mood.forecast else 0
        waited = (now - handoff.opened) / settings.handoff.wait
        return handoff.state == WAITING, PRIORITIES.index(handoff.priority or "normal"), risk + waited

    return sorted((queued(connection, one) for one in lifecycle.all_open(connection)), key=urgency, reverse=True)
