"""Reading and writing the database, with its failures as StoreError."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import Connection

from moodline.errors import MoodlineError, StoreError
from moodline.project import make_private
from moodline.settings import Settings
from moodline.store.engines import PATIENCE, database_url, make_engine
from moodline.store.formats import FORMAT, stored_format, upgrade
from moodline.store.locks import lock_for_writing, try_advisory_lock, try_file_lock

__all__ = ["Connection", "Database", "insert", "insert_new"]


class Database:
    """Connects and migrates on first use, so that it can be made while the database is down."""

    def __init__(self, settings: Settings) -> None:
        self._state = None if settings.store.url else settings.state
        url = database_url(settings)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.name: str = url.database if self.is_sqlite else url.set(query={}).render_as_string()
        self._engine = make_engine(url)
        self._migrated, self._migrating = False, threading.Lock()
        self._failed = -math.inf

    @property
    def exists(self) -> bool:
        """False for a SQLite file that the first use would create."""
        return not self.is_sqlite or Path(self.name).exists()

    @property
    def steady_for(self) -> float:
        """The seconds since it last failed this caller."""
        return time.monotonic() - self._failed

    @contextmanager
    def read(self) -> Iterator[Connection]:
        self.migrate()
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, alone: bool = False, about: str | None = None) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends.

        One that runs `alone` keeps all other writers waiting, and one `about` something only those about the same.
        """
        self.migrate()
        with self._explained(), self._engine.begin() as connection:
            lock_for_writing(connection, alone=alone, about=about)
            yield connection

    @contextmanager
    def lock(self, name: str, patience: float = 0) -> Iterator[bool]:
        """Whether this caller, of all on the database, now holds the lock."""
        self.migrate()
        with ExitStack() as held:
            if self.is_sqlite:
                yield _within(patience, partial(try_file_lock, Path(f"{self.name}.{name}.lock"), held))
            else:
                yield _within(patience, partial(try_advisory_lock, held.enter_context(self.read()), name))

    def scrub(self, patience: float = 0) -> bool:
        """Empty SQLite's log, which still holds what was erased. False if a reader was in the way."""
        if not self.is_sqlite:
            return True
        with self.read() as connection:
            run = connection.exec_driver_sql
            run("PRAGMA busy_timeout=0").close()  # a checkpoint that waits keeps every writer waiting too
            try:
                return _within(patience, lambda: not run("PRAGMA wal_checkpoint(TRUNCATE)").scalar())
            finally:
                run(f"PRAGMA busy_timeout={1000 * PATIENCE}").close()

    def close(self) -> None:
        self._engine.dispose()

    def migrate(self) -> None:
        if self._migrated:
            return
        try:
            if self._state:
                make_private(self._state)
        except OSError as error:
            raise StoreError(f"The folder {self._state} cannot be written: {error.strerror}.") from None
        with self._migrating, self._explained():
            with self._engine.connect() as connection:
                found = stored_format(connection)
            if found > FORMAT:
                raise StoreError(f"{self.name} has format {found}, and this Moodline reads {FORMAT}. Upgrade Moodline.")
            if found < FORMAT:
                with self._engine.begin() as connection:
                    lock_for_writing(connection, alone=True)
                    upgrade(connection)
            self._migrated = True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DataError, sa.exc.IntegrityError) as error:  # their messages quote the row
            raise MoodlineError(f"The database refused a value ({type(error.orig).__name__}).") from None
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            self._failed = time.monotonic()
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StoreError(f"The database {self.name} is not available: {cause}") from None


def insert(connection: Connection, table: sa.Table) -> Any:
    """An INSERT that can say what happens on a conflict."""
    return import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)


def insert_new(connection: Connection, table: sa.Table, rows: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> bool:
    """Insert the rows that are not there yet. For a single row, the result says whether it was new."""
    return bool(rows) and connection.execute(insert(connection, table).on_conflict_do_nothing(), rows).rowcount > 0


def _within(seconds: float, attempt: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not (worked := attempt()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return worked
