"""The log of retraining runs."""

import time
from typing import Any

import sqlalchemy as sa

from moodline.store.database import Connection, Database
from moodline.store.tables import runs

LOCK = "retraining"
RUNNING = "running"
ACCEPTED = "accepted"
REFUSED = "refused"
FAILED = "failed"
_INTERRUPTED = {"state": FAILED, "message": "The run was interrupted. Nothing changed, and the corrections stay."}


def close_interrupted(database: Database) -> None:
    """Call this with the lock held: any run that still looks under way has then crashed."""
    with database.write() as connection:
        connection.execute(runs.update().where(runs.c.state == RUNNING).values(_INTERRUPTED))


def begin_run(connection: Connection, corrections: int, fingerprint: str) -> int:
    row = {"time": time.time(), "state": RUNNING, "corrections": corrections, "fingerprint": fingerprint}
    return int(connection.execute(runs.insert().values(row)).inserted_primary_key[0])


def update_run(connection: Connection, run: int, **changes: Any) -> None:
    connection.execute(runs.update().where(runs.c.seq == run).values(changes))


def last_run(database: Database) -> dict[str, Any] | None:
    """A run whose process has died is given as failed."""
    if (run := _last(database)) and run["state"] == RUNNING:
        with database.lock(LOCK) as is_free:
            if is_free and (run := _last(database)) and run["state"] == RUNNING:
                return {**run, **_INTERRUPTED}
    return run


def doubted_corrections(database: Database) -> list[int]:
    """The numbers of those that the last run took for slips."""
    run = _last(database)
    return (run and run["doubted"]) or []


def was_judged(connection: Connection, fingerprint: str) -> bool:
    query = sa.select(runs.c.seq).where(runs.c.fingerprint == fingerprint, runs.c.state.in_([ACCEPTED, REFUSED]))
    return connection.execute(query.limit(1)).first() is not None


def _last(database: Database) -> dict[str, Any] | None:
    with database.read() as connection:
        row = connection.execute(sa.select(runs).order_by(runs.c.seq.desc()).limit(1)).mappings().first()
    return dict(row) if row else None
