"""Alembic's entry point. The caller owns the connection and the transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="moodline_format")
context.run_migrations()
