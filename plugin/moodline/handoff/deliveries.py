"""The messages that wait to be passed to customers."""

import time
from collections.abc import Sequence
from dataclasses import asdict

import sqlalchemy as sa

from moodline.handoff.records import Delivery
from moodline.store.database import Connection, insert_new
from moodline.store.tables import deliveries

_UNSENT = sa.select(deliveries).where(deliveries.c.sent.is_(None)).order_by(deliveries.c.seq)
_UNSENT_TO = _UNSENT.where(deliveries.c.conversation == sa.bindparam("conversation"))
# After this many seconds nobody is still at the chat. What is unsent then waits for the customer's next message.
FRESH = 3600
# A server that dies while sending keeps the others waiting for this many seconds.
LEASE = 20


def add_delivery(connection: Connection, delivery: Delivery) -> bool:
    return insert_new(connection, deliveries, asdict(delivery))


def unsent(connection: Connection, conversation: str) -> list[Delivery]:
    return [Delivery.of(row) for row in connection.execute(_UNSENT_TO, {"conversation": conversation}).mappings()]


def fresh_unsent(connection: Connection, source: str) -> list[Delivery]:
    query = _UNSENT.where(deliveries.c.source == source, deliveries.c.time > time.time() - FRESH)
    return [Delivery.of(row) for row in connection.execute(query).mappings()]


def claim(connection: Connection, conversation: str, first: str, *, take_over: bool) -> bool:
    """Whether the caller may send a conversation's deliveries, from the one with the id `first` on."""
    has_run_out = deliveries.c.claimed < time.time() - LEASE if take_over else sa.false()
    is_free = sa.or_(deliveries.c.claimed.is_(None), has_run_out)
    this = (deliveries.c.conversation == conversation, deliveries.c.id == first, deliveries.c.sent.is_(None), is_free)
    return bool(connection.execute(deliveries.update().where(*this).values(claimed=time.time())).rowcount)


def release(connection: Connection, conversation: str, first: str) -> None:
    this = (deliveries.c.conversation == conversation, deliveries.c.id == first)
    connection.execute(deliveries.update().where(*this).values(claimed=None))


def mark_sent(connection: Connection, conversation: str, ids: Sequence[str]) -> None:
    these = (deliveries.c.conversation == conversation, deliveries.c.id.in_(ids), deliveries.c.sent.is_(None))
    connection.execute(deliveries.update().where(*these).values(sent=time.time()))
