"""Database format 1."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "activations",
        sa.Column("seq", serial, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_table(
        "corrections",
        sa.Column("seq", serial, nullable=False),
        sa.Column("conversation", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("turn", sa.Text, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.Column("history", sa.JSON, nullable=False),
        sa.Column("sentiment", sa.JSON, nullable=False),
        sa.Column("predicted", sa.Text),
        sa.Column("operator", sa.Text),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("version", sa.Integer),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("conversation", "id", name="uq_corrections_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_corrections_state", "corrections", ["state"])
    op.create_index("ix_corrections_turn", "corrections", ["conversation", "turn"])
    op.create_table(
        "deliveries",
        sa.Column("seq", serial, nullable=False),
        sa.Column("conversation", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.Column("line", sa.Text),
        sa.Column("text", sa.Text),
        sa.Column("operator", sa.Text),
        sa.Column("source", sa.Text),
        sa.Column("channel", sa.Text),
        sa.Column("claimed", sa.Float),
        sa.Column("sent", sa.Float),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("conversation", "id", name="uq_deliveries_id"),
    )
    op.create_index("ix_deliveries_sent", "deliveries", ["sent", "time"])
    op.create_table(
        "erasures",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "handoffs",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("conversation", sa.Text, nullable=False),
        sa.Column("holds", sa.Text),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text),
        sa.Column("queue", sa.Text),
        sa.Column("priority", sa.Text),
        sa.Column("source", sa.Text),
        sa.Column("channel", sa.Text),
        sa.Column("operator", sa.Text),
        sa.Column("turn", sa.Text),
        sa.Column("decision", sa.JSON),
        sa.Column("opened", sa.Float, nullable=False),
        sa.Column("taken", sa.Float),
        sa.Column("ended", sa.Float),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("holds", name="uq_handoffs_holds"),
    )
    op.create_index("ix_handoffs_conversation", "handoffs", ["conversation"])
    op.create_index("ix_handoffs_ended", "handoffs", ["ended"])
    op.create_table(
        "losses",
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("kind"),
    )
    op.create_table(
        "operators",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("seen", sa.Float, nullable=False),
        sa.Column("queues", sa.JSON),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("conversation", sa.Text, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.Column("body", sa.Text),
        sa.Column("due", sa.Float),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_outbox_conversation", "outbox", ["conversation"])
    op.create_index("ix_outbox_due", "outbox", ["due"])
    op.create_table(
        "runs",
        sa.Column("seq", serial, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.Column("state", sa.Text),
        sa.Column("phase", sa.Text),
        sa.Column("message", sa.Text),
        sa.Column("fingerprint", sa.Text),
        sa.Column("corrections", sa.Integer, nullable=False),
        sa.Column("checks", sa.JSON),
        sa.Column("doubted", sa.JSON),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_table(
        "sessions",
        sa.Column("conversation", sa.Text, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.PrimaryKeyConstraint("conversation", "time"),
    )
    op.create_index("ix_sessions_time", "sessions", ["time"])
    op.create_table(
        "turns",
        sa.Column("seq", serial, nullable=False),
        sa.Column("conversation", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.Column("speaker", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("operator", sa.Text),
        sa.Column("source", sa.Text),
        sa.Column("channel", sa.Text),
        sa.Column("intent", sa.Text),
        sa.Column("response", sa.Text),
        sa.Column("tone", sa.Text),
        sa.Column("start", sa.Float),
        sa.Column("slots", sa.JSON),
        sa.Column("fallback", sa.Boolean),
        sa.Column("held", sa.Boolean),
        sa.Column("mood", sa.JSON),
        sa.Column("decision", sa.JSON),
        sa.Column("score", sa.Float),
        sa.Column("action", sa.Text),
        sa.Column("rule", sa.Text),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("conversation", "id", name="uq_turns_id"),
    )
    op.create_index("ix_turns_action", "turns", ["action", "time", "rule"])
    op.create_index("ix_turns_conversation", "turns", ["conversation", "time"])
    op.create_index("ix_turns_time", "turns", ["time", "score"])
    op.create_table(
        "versions",
        sa.Column("number", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("encoder_sha256", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("parent", sa.Integer, nullable=False),
        sa.Column("corrections", sa.Integer, nullable=False),
        sa.Column("time", sa.Float, nullable=False),
        sa.Column("checks", sa.JSON),
        sa.Column("archive", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
