"""Erase a conversation on request, and old ones by age."""

import time
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from moodline.store import tables
from moodline.store.database import Connection, Database, insert
from moodline.store.entries import Entry
from moodline.store.tables import digest, erasures, handoffs

OUT_OF_REACH = (
    "Rasa's tracker store, and Rasa's own logs",
    "your event broker, and whatever it feeds",
    "webhooks that were already delivered",
    "exports and database backups",
    "what a model version has already learned; later retraining never reads the erased text",
)
_AT_ONCE = 2000


def forget(database: Database, conversation: str) -> dict[str, int]:
    """Delete every row of a conversation, and count them by table.

    A hash of its id stays with the time, so that events still on their way, or replayed later, are not stored again.
    """
    with database.write(alone=True) as connection:
        mark = insert(connection, erasures).values(digest=digest(conversation), time=time.time())
        connection.execute(mark.on_conflict_do_update(index_elements=["digest"], set_={"time": mark.excluded.time}))
        erased = {
            table.name: connection.execute(table.delete().where(table.c.conversation == conversation)).rowcount
            for table in tables.metadata.tables.values()
            if "conversation" in table.c
        }
    database.scrub()
    return erased


def erased_at(connection: Connection, conversations: Iterable[str]) -> dict[str, float]:
    names = {digest(name): name for name in conversations}
    rows = connection.execute(sa.select(erasures).where(erasures.c.digest.in_(list(names))))
    return {names[row.digest]: row.time for row in rows}


def not_erased(connection: Connection, entries: Sequence[Entry]) -> list[Entry]:
    erased = erased_at(connection, {entry.conversation for entry in entries})
    return [entry for entry in entries if entry.item.time > erased.get(entry.conversation, -1)]


def expire(database: Database, keep: float) -> None:
    """Delete what is older than `keep` seconds, a little at a time. Corrections and open handoffs stay."""
    held = sa.select(handoffs.c.holds).where(handoffs.c.holds.is_not(None))
    ages = [tables.turns.c.time, tables.sessions.c.time, tables.deliveries.c.time, tables.outbox.c.time]
    for age in *ages, handoffs.c.ended:
        table, key = age.table, list(age.table.primary_key)
        old = sa.select(*key).where(age < time.time() - keep, table.c.conversation.not_in(held)).limit(_AT_ONCE)
        deleted = _AT_ONCE
        while deleted == _AT_ONCE:
            with database.write() as connection:
                deleted = connection.execute(table.delete().where(sa.tuple_(*key).in_(old.correlate(None)))).rowcount
