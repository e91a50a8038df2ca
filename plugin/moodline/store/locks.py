"""Locks between processes. One that dies lets go at once."""

from contextlib import ExitStack, suppress
from pathlib import Path

from sqlalchemy.engine import Connection

from moodline.store.tables import digest

_WRITERS = 0x6D6F6F64


def lock_for_writing(connection: Connection, *, alone: bool, about: str | None = None) -> None:
    """The first statement of a transaction. SQLite has one writer at a time in any case."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock{'' if alone else '_shared'}({_WRITERS})")
    if about is not None:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_key(about)})")


def try_advisory_lock(connection: Connection, name: str) -> bool:
    """Held by PostgreSQL's transaction, which is rolled back when its connection goes back to the pool."""
    return bool(connection.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock({_key(name) + 1})").scalar())


def try_file_lock(path: Path, held: ExitStack) -> bool:
    """Held until `held` is closed, by any thread."""
    from filelock import FileLock, Timeout

    with suppress(Timeout):
        return bool(held.enter_context(FileLock(path, timeout=0, thread_local=False)))
    return False


def _key(name: str) -> int:
    return int(digest(name)[:15], 16)
