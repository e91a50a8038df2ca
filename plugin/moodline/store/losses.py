"""Counts of what Moodline had to drop."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from moodline.store.database import Connection, insert
from moodline.store.tables import losses

EVENTS = "events"
WEBHOOKS = "webhooks"
REPLIES = "replies"


class Dropped(NamedTuple):
    """All the events that one queue has dropped so far. Being a total, it is safe to store twice."""

    counter: str
    total: int

    def plus(self, count: int) -> "Dropped":
        return self._replace(total=self.total + count)


def count_loss(connection: Connection, kind: str, count: int) -> None:
    _store(connection, kind, count, losses.c["count"] + count)


def note_dropped(connection: Connection, dropped: Dropped) -> None:
    _store(connection, f"{EVENTS}:{dropped.counter}", dropped.total, dropped.total)


def read_losses(connection: Connection) -> dict[str, int]:
    counts = dict.fromkeys((EVENTS, WEBHOOKS, REPLIES), 0)
    for name, count in connection.execute(sa.select(losses)):
        kind = name.partition(":")[0]
        counts[kind] = counts.get(kind, 0) + count
    return counts


def _store(connection: Connection, kind: str, first: int, later: Any) -> None:
    new = insert(connection, losses).values(kind=kind, count=first)
    connection.execute(new.on_conflict_do_update(index_elements=["kind"], set_={"count": later}))
