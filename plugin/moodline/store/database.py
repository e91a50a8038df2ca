"""Connections, transactions and the schema's version."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine import Connection

from moodline.errors import MoodlineError, StoreError
from moodline.project import make_private
from moodline.settings import Settings
from moodline.store.tables import digest

__all__ = ["Connection", "Database", "insert", "insert_new"]

MIGRATIONS = Path(__file__).with_name("migrations")
FORMAT = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
SQLITE_FILE = "moodline.db"
_PATIENCE = 5
_WRITERS = 0x6D6F6F64
# Alembic keeps the migration under way in a global.
_ALEMBIC = threading.Lock()


class Database:
    """Connects and migrates on first use, so that it can be made while the database is down."""

    def __init__(self, settings: Settings) -> None:
        self._state = None if settings.store.url else settings.state
        self._url = _url(settings)
        self.is_sqlite = self._url.get_backend_name() == "sqlite"
        self.name: str = self._url.database if self.is_sqlite else self._url.set(query={}).render_as_string()
        self._engine = _engine(self._url)
        self._migrated = False
        self._migrating = threading.Lock()

    @property
    def exists(self) -> bool:
        """False for a SQLite file that the first use would create."""
        return not self.is_sqlite or Path(self.name).exists()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._explained():
            self.migrate()
            with self._engine.connect() as connection:
                yield connection

    @contextmanager
    def write(self, *, alone: bool = False, about: str | None = None) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends.

        One that runs `alone` keeps all other writers waiting, and one `about` something only those about the same.
        """
        with self._explained():
            self.migrate()
            with self._transaction(alone=alone) as connection:
                if about is not None and not self.is_sqlite:
                    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_key(about)})")
                yield connection

    @contextmanager
    def lock(self, name: str, patience: float = 0) -> Iterator[bool]:
        """Whether this caller, of all on the database, now holds the lock. A process that dies lets go at once."""
        with ExitStack() as held:
            attempt = self._file_lock(name, held) if self.is_sqlite else self._advisory_lock(name, held)
            deadline = time.monotonic() + patience
            while not (is_ours := attempt()) and time.monotonic() < deadline:
                time.sleep(0.05)
            yield is_ours

    def _file_lock(self, name: str, held: ExitStack) -> Callable[[], bool]:
        from filelock import FileLock, Timeout

        def attempt() -> bool:
            with suppress(Timeout):
                return bool(held.enter_context(FileLock(f"{self.name}.{name}.lock", timeout=0)))
            return False

        self.migrate()
        return attempt

    def _advisory_lock(self, name: str, held: ExitStack) -> Callable[[], bool]:
        """Held by a transaction, which is rolled back when its connection goes back to the pool."""
        connection = held.enter_context(self.read())
        return lambda: bool(connection.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock({_key(name) + 1})").scalar())

    def scrub(self) -> bool:
        """Empty SQLite's log, which still holds what was erased. False if a reader was in the way."""
        with self.read() as connection:
            return not (self.is_sqlite and connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar())

    def close(self) -> None:
        self._engine.dispose()

    def migrate(self) -> None:
        with self._migrating, self._explained():
            if self._migrated:
                return
            try:
                if self._state:
                    make_private(self._state)
            except OSError as error:
                raise StoreError(f"The folder {self._state} cannot be written: {error.strerror}.") from None
            with self._engine.connect() as connection:
                found = _stored_format(connection)
            if found > FORMAT:
                raise StoreError(f"{self.name} has format {found}, and this Moodline reads {FORMAT}. Upgrade Moodline.")
            if found < FORMAT:
                with self._transaction(alone=True) as connection:
                    _upgrade(connection)
            self._migrated = True

    @contextmanager
    def _transaction(self, *, alone: bool) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            lock = f"SELECT pg_advisory_xact_lock{'' if alone else '_shared'}({_WRITERS})"
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else lock)
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DataError, sa.exc.IntegrityError) as error:  # their messages quote the row
            raise MoodlineError(f"The database refused a value ({type(error.orig).__name__}).") from None
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
            raise StoreError(f"The database {self.name} is not available: {cause}") from None


def insert(connection: Connection, table: sa.Table) -> Any:
    """An INSERT that can say what happens on a conflict."""
    return import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)


def insert_new(connection: Connection, table: sa.Table, rows: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> bool:
    """Insert the rows that are not there yet. For a single row, the result says whether it was new."""
    return bool(rows) and connection.execute(insert(connection, table).on_conflict_do_nothing(), rows).rowcount > 0


def _key(name: str) -> int:
    return int(digest(name)[:15], 16)


def _url(settings: Settings) -> Any:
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


def _engine(url: Any) -> Any:
    pool = {"poolclass": sa.pool.QueuePool, "pool_size": 8, "max_overflow": 24, "pool_timeout": _PATIENCE}
    options = {"future": True, "hide_parameters": True, **pool}
    if url.get_backend_name() == "sqlite":
        # With no isolation level the driver leaves BEGIN to us, so that a writer takes its lock before it reads.
        arguments = {"timeout": _PATIENCE, "check_same_thread": False, "isolation_level": None}
        engine = sa.create_engine(url, connect_args=arguments, **options)
        sa.event.listen(engine, "connect", _prepare_sqlite)
        return engine
    patience = {"connect_timeout": _PATIENCE, "tcp_user_timeout": 2000 * _PATIENCE, "keepalives_idle": _PATIENCE}
    arguments = {name: value for name, value in patience.items() if name not in url.query}
    try:
        return sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, **options)
    except ModuleNotFoundError:
        raise MoodlineError('PostgreSQL needs a driver. In your clone, run: pip install ".[postgres]"') from None


def _prepare_sqlite(connection: Any, _: object) -> None:
    """SQLite does not wait its turn to switch a new file to WAL, so two that start together would fail."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;")
            return
        except sqlite3.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _stored_format(connection: Connection) -> str:
    if not sa.inspect(connection).has_table("moodline_format"):
        return ""
    return connection.exec_driver_sql("SELECT version_num FROM moodline_format").scalar() or ""


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, "head")
