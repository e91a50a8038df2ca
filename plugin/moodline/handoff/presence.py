"""Which operators are there, by heartbeat."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from moodline.errors import MoodlineError
from moodline.store.database import Connection, insert
from moodline.store.tables import operators

MAX_NAME = 60


def operator_name(given: str) -> str:
    name = " ".join(given.split())
    if not name or len(name) > MAX_NAME or not name.isprintable():
        raise MoodlineError(f"An operator's name must have 1 to {MAX_NAME} printable characters.")
    return name


def beat(connection: Connection, operator: str, queues: Sequence[str] | None = None) -> None:
    """A sign of life. `queues` are the ones that the operator serves: all if empty, and as before if None."""
    values = {"seen": time.time(), **({} if queues is None else {"queues": list(queues)})}
    new = insert(connection, operators).values(name=operator, **values)
    connection.execute(new.on_conflict_do_update(index_elements=["name"], set_=values))


def leave(connection: Connection, operator: str) -> None:
    connection.execute(operators.delete().where(operators.c.name == operator))


def present(connection: Connection, within: float, queue: str | None = None) -> list[str]:
    """The operators seen in the last `within` seconds, or those of them who serve `queue`."""
    rows = connection.execute(sa.select(operators).where(operators.c.seen > time.time() - within).order_by("name"))
    return [row.name for row in rows if queue is None or not row.queues or queue in row.queues]
