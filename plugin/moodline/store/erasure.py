"""Erase a conversation on request, and old ones by age."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from moodline.store.database import Connection, Database, insert
from moodline.store.engines import PATIENCE
from moodline.store.entries import Entry
from moodline.store.losses import REPLIES, WEBHOOKS, count_loss
from moodline.store.tables import deliveries, digest, erasures, handoffs, metadata, outbox, sessions, turns

OUT_OF_REACH = (
    "Rasa's tracker store, and Rasa's own logs",
    "your event broker, and whatever it feeds",
    "webhooks that were already delivered",
    "exports and database backups",
    "what a model version has already learned; later retraining never reads the erased text",
)
_AT_ONCE = 2000


class Erased(NamedTuple):
    """The `rows` by table. Unless `scrubbed`, a reader kept SQLite from overwriting their text in its files."""

    rows: dict[str, int]
    scrubbed: bool


def forget(database: Database, conversation: str) -> Erased:
    """Delete every row of a conversation.

    A hash of its id stays with the time, so that events still on their way, or replayed later, are not stored again.
    """
    with database.write(alone=True) as connection:
        mark = insert(connection, erasures).values(digest=digest(conversation), time=time.time())
        connection.execute(mark.on_conflict_do_update(index_elements=["digest"], set_={"time": mark.excluded.time}))
        erased = {
            table.name: connection.execute(table.delete().where(table.c.conversation == conversation)).rowcount
            for table in metadata.tables.values()
            if "conversation" in table.c
        }
    return Erased(erased, database.scrub(PATIENCE))


class Scrubber:
    """Finishes the erasures, of any process, that a reader was in the way of."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._done_to: float | None = None

    def run(self) -> None:
        with self._database.read() as connection:
            latest = connection.execute(sa.select(sa.func.max(erasures.c.time))).scalar()
        if latest != self._done_to and self._database.scrub(1):
            self._done_to = latest


def erased_at(connection: Connection, conversations: Iterable[str]) -> dict[str, float]:
    names = {digest(name): name for name in conversations}
    rows = connection.execute(sa.select(erasures).where(erasures.c.digest.in_(list(names))))
    return {names[row.digest]: row.time for row in rows}


def not_erased(connection: Connection, entries: Sequence[Entry]) -> list[Entry]:
    erased = erased_at(connection, {entry.conversation for entry in entries})
    return [entry for entry in entries if entry.item.time > erased.get(entry.conversation, -1)]


def expire(database: Database, keep: float) -> None:
    """Delete what is older than `keep` seconds, a little at a time. Corrections and open handoffs stay.

    A webhook or an operator's reply that has not gone out by then counts as dropped.
    """
    held = sa.select(handoffs.c.holds).where(handoffs.c.holds.is_not(None))
    for age, lost_as, *conditions in (
        (turns.c.time, None),
        (sessions.c.time, None),
        (handoffs.c.ended, None),
        (deliveries.c.time, REPLIES, deliveries.c.sent.is_(None), deliveries.c.text.is_not(None)),
        (deliveries.c.time, None, sa.or_(deliveries.c.sent.is_not(None), deliveries.c.text.is_(None))),
        (outbox.c.time, WEBHOOKS, outbox.c.due.is_not(None)),
        (outbox.c.time, None, outbox.c.due.is_(None)),
    ):
        table, key = age.table, list(age.table.primary_key)
        old = sa.select(*key).where(age < time.time() - keep, table.c.conversation.not_in(held), *conditions)
        some, deleted = table.delete().where(sa.tuple_(*key).in_(old.limit(_AT_ONCE).correlate(None))), _AT_ONCE
        while deleted == _AT_ONCE:
            with database.write() as connection:
                deleted = connection.execute(some).rowcount
                if lost_as and deleted:
                    count_loss(connection, lost_as, deleted)
