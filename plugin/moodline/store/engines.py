"""Which database the settings name, and how to connect to it."""

import sqlite3
import time
from typing import Any

import sqlalchemy as sa

from moodline.errors import MoodlineError, needs_extra
from moodline.settings import Settings

SQLITE_FILE = "moodline.db"
# Seconds to wait for a lock or a connection.
PATIENCE = 5


def database_url(settings: Settings) -> Any:
    if not settings.store.url:
        return sa.engine.URL.create("sqlite", database=str(settings.state / SQLITE_FILE))
    try:
        url = sa.engine.make_url(settings.store.url)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg2")
    if url and url.drivername == "sqlite" and url.database:
        return url.set(database=str(settings.state.parent / url.database))
    raise MoodlineError("The store's url must be like postgresql://user@host/database or sqlite:///file.db.")


def make_engine(url: Any) -> Any:
    pool = {"poolclass": sa.pool.QueuePool, "pool_size": 8, "max_overflow": 24, "pool_timeout": PATIENCE}
    options = {"future": True, "hide_parameters": True, **pool}
    if url.get_backend_name() == "sqlite":
        # With no isolation level the driver leaves BEGIN to us, so that a writer takes its lock before it reads.
        arguments = {"timeout": PATIENCE, "check_same_thread": False, "isolation_level": None}
        engine = sa.create_engine(url, connect_args=arguments, **options)
        sa.event.listen(engine, "connect", _prepare_sqlite)
        return engine
    patience = {"connect_timeout": PATIENCE, "tcp_user_timeout": 2000 * PATIENCE, "keepalives_idle": PATIENCE}
    arguments = {name: value for name, value in patience.items() if name not in url.query}
    with needs_extra("postgres"):
        return sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, **options)


def _prepare_sqlite(connection: Any, _: object) -> None:
    """SQLite does not wait its turn to switch a new file to WAL, so two that start together would fail."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
