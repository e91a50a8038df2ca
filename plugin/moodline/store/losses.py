"""Counts of what Moodline had to drop."""

import sqlalchemy as sa

from moodline.store.database import Connection, insert
from moodline.store.tables import losses


def count_loss(connection: Connection, kind: str, count: int) -> None:
    new = insert(connection, losses).values(kind=kind, count=count)
    total = losses.c["count"] + count
    connection.execute(new.on_conflict_do_update(index_elements=["kind"], set_={"count": total}))


def read_losses(connection: Connection) -> dict[str, int]:
    return {"events": 0, "webhooks": 0, **dict(connection.execute(sa.select(losses)).all())}
