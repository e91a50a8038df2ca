"""The tables as they are today. A change here needs a migration. Times are seconds since 1970."""

import hashlib
from typing import Any

import sqlalchemy as sa

MAX_KEY = 255


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and no database takes half of a surrogate pair."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


class Text(sa.types.TypeDecorator):  # type: ignore[misc]
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        return None if value is None else storable(value)


class Key(Text):
    """A name that is looked up. One that cannot be stored or indexed as it is ends in a hash, so it stays unique."""

    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        if value is None or (len(value) <= MAX_KEY and storable(value) == value):
            return value
        return f"{storable(value[:200])}~{digest(value)}"


Json = sa.JSON(none_as_null=True)
Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
metadata = sa.MetaData()

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("conversation", Key, primary_key=True),
    sa.Column("time", sa.Float, primary_key=True, index=True),
)

turns = sa.Table(
    "turns",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("conversation", Key, nullable=False),
    sa.Column("id", Key, nullable=False),
    sa.Column("time", sa.Float, nullable=False),
    sa.Column("speaker", Text, nullable=False),
    sa.Column("text", Text, nullable=False),
    *(sa.Column(name, Text) for name in ("author", "operator", "source", "channel", "intent", "response", "tone")),
    sa.Column("start", sa.Float),
    sa.Column("slots", Json),
    sa.Column("fallback", sa.Boolean),
    sa.Column("held", sa.Boolean),
    sa.Column("mood", Json),
    sa.Column("decision", Json),
    # Copies of what queries need from the mood and the decision.
    sa.Column("score", sa.Float),
    sa.Column("action", Text),
    sa.Column("rule", Text),
    sa.UniqueConstraint("conversation", "id", name="uq_turns_id"),
    sa.Index("ix_turns_conversation", "conversation", "time"),
    sa.Index("ix_turns_action", "action", "time", "rule"),
    sa.Index("ix_turns_time", "time", "score"),
)

handoffs = sa.Table(
    "handoffs",
    metadata,
    sa.Column("id", Key, primary_key=True),
    sa.Column("conversation", Key, nullable=False, index=True),
    # The conversation again while the handoff is open, so that the database allows one at a time.
    sa.Column("holds", Key),
    sa.Column("state", Text, nullable=False),
    *(sa.Column(name, Text) for name in ("outcome", "queue", "priority", "source", "channel")),
    sa.Column("operator", Key),
    sa.Column("turn", Key),
    sa.Column("decision", Json),
    sa.Column("opened", sa.Float, nullable=False),
    sa.Column("taken", sa.Float),
    sa.Column("ended", sa.Float, index=True),
    sa.UniqueConstraint("holds", name="uq_handoffs_holds"),
)

deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("conversation", Key, nullable=False),
    sa.Column("id", Key, nullable=False),
    sa.Column("time", sa.Float, nullable=False),
    *(sa.Column(name, Text) for name in ("line", "text", "operator", "source", "channel")),
    sa.Column("claimed", sa.Float),
    sa.Column("sent", sa.Float),
    sa.UniqueConstraint("conversation", "id", name="uq_deliveries_id"),
    sa.Index("ix_deliveries_sent", "sent", "time"),
)

operators = sa.Table(
    "operators",
    metadata,
    sa.Column("name", Key, primary_key=True),
    sa.Column("seen", sa.Float, nullable=False),
    sa.Column("queues", Json),
)

corrections = sa.Table(
    "corrections",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("conversation", Key, nullable=False),
    sa.Column("id", Key, nullable=False),
    sa.Column("turn", Key, nullable=False),
    sa.Column("time", sa.Float, nullable=False),
    sa.Column("history", Json, nullable=False),
    sa.Column("sentiment", Json, nullable=False),
    sa.Column("predicted", Text),
    sa.Column("operator", Text),
    sa.Column("state", Text, nullable=False),
    sa.Column("version", sa.Integer),
    sa.UniqueConstraint("conversation", "id", name="uq_corrections_id"),
    sa.Index("ix_corrections_turn", "conversation", "turn"),
    sa.Index("ix_corrections_state", "state"),
    # Operators and runs name a correction by its number, so an erased one's must not be used again.
    sqlite_autoincrement=True,
)

versions = sa.Table(
    "versions",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    *(sa.Column(name, Text, nullable=False) for name in ("name", "encoder_sha256", "digest")),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("parent", "corrections")),
    sa.Column("time", sa.Float, nullable=False),
    sa.Column("checks", Json),
    sa.Column("archive", sa.LargeBinary, nullable=False),
)

activations = sa.Table(
    "activations",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("time", sa.Float, nullable=False),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("seq", Serial, primary_key=True),
    sa.Column("time", sa.Float, nullable=False),
    *(sa.Column(name, Text) for name in ("state", "phase", "message", "fingerprint")),
    sa.Column("corrections", sa.Integer, nullable=False),
    sa.Column("checks", Json),
    sa.Column("doubted", Json),
)

outbox = sa.Table(
    "outbox",
    metadata,
    sa.Column("id", Key, primary_key=True),
    sa.Column("conversation", Key, nullable=False, index=True),
    sa.Column("time", sa.Float, nullable=False),
    # Both are emptied when the webhook is done with. The row stays, so that a replayed event sends no second one.
    sa.Column("body", Text),
    sa.Column("due", sa.Float, index=True),
    sa.Column("attempts", sa.Integer, nullable=False),
)

erasures = sa.Table(
    "erasures",
    metadata,
    sa.Column("digest", Key, primary_key=True),
    sa.Column("time", sa.Float, nullable=False),
)

losses = sa.Table(
    "losses",
    metadata,
    sa.Column("kind", Key, primary_key=True),
    sa.Column("count", sa.BigInteger, nullable=False),
)
