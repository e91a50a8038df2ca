"""What needs an operator: open handoffs in the order to take them, missed requests, and alerts."""

import time
from typing import Any, NamedTuple

import sqlalchemy as sa

from moodline.decision import ALERT, PRIORITIES
from moodline.handoff import lifecycle
from moodline.handoff.records import MISSED, WAITING, Handoff
from moodline.logged import LoggedTurn
from moodline.settings import Settings
from moodline.store.database import Connection
from moodline.store.tables import handoffs, turns
from moodline.store.turns import last_customer_turn, newest_turns

DAY = 86400
SHOWN = 25


class Queued(NamedTuple):
    """A handoff with its customer's latest turn."""

    handoff: Handoff
    turn: LoggedTurn | None

    def to_dict(self) -> dict[str, Any]:
        return {**self.handoff.to_dict(), "latest": self.turn.to_dict() if self.turn else None}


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


def read_missed(connection: Connection) -> list[Queued]:
    """The last day's requests that got no person, unless their conversation has had a handoff since."""
    later = handoffs.alias()
    since = sa.exists().where(later.c.conversation == handoffs.c.conversation, later.c.opened > handoffs.c.opened)
    query = sa.select(handoffs).where(handoffs.c.ended > time.time() - DAY, handoffs.c.outcome.in_(MISSED), ~since)
    rows = connection.execute(query.order_by(handoffs.c.ended.desc()).limit(SHOWN)).mappings().all()
    return [queued(connection, Handoff.of(row)) for row in rows]


def read_alerts(connection: Connection) -> list[tuple[str, LoggedTurn]]:
    return newest_turns(connection, SHOWN, turns.c.action == ALERT, turns.c.time > time.time() - DAY)
