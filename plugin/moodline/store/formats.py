"""The database's format, and the migrations to today's."""

import threading
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.engine import Connection

MIGRATIONS = Path(__file__).with_name("migrations")
FORMAT = max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
# Alembic keeps the migration under way in a global.
_ALEMBIC = threading.Lock()


def stored_format(connection: Connection) -> str:
    if not sa.inspect(connection).has_table("moodline_format"):
        return ""
    return connection.exec_driver_sql("SELECT version_num FROM moodline_format").scalar() or ""


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with _ALEMBIC:
        command.upgrade(config, "head")
