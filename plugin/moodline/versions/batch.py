"""The corrections that a retrain would learn now."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from moodline.conversation import Turn
from moodline.errors import ConflictError
from moodline.learning.rehearsal import Lesson
from moodline.store.corrections import IN_FORCE, PENDING, WITHDRAWN
from moodline.store.database import Connection
from moodline.store.tables import corrections, digest
from moodline.versions.catalogue import Catalogue, Version

# Beyond these, the oldest pending ones are learnt first, and the newest consolidated ones are rehearsed.
MOST_NEW = 5000
MOST_EARLIER = 20_000


@dataclass(frozen=True, slots=True)
class Pending:
    """The conversation of each correction that a batch would have as new, by its number. No text is read for it."""

    parent: Version
    conversations: dict[int, str]

    @classmethod
    def read(cls, connection: Connection, catalogue: Catalogue) -> "Pending":
        query = _new(catalogue, corrections.c.conversation)
        return cls(catalogue.active(), dict(connection.execute(query).all()))

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.parent, self.conversations)


@dataclass(frozen=True, slots=True)
class Batch:
    """The lessons by their corrections' numbers. `parent` is the version to start from."""

    parent: Version
    new: dict[int, Lesson]
    earlier: dict[int, Lesson]

    @classmethod
    def gather(cls, connection: Connection, catalogue: Catalogue) -> "Batch":
        new = _new(catalogue, corrections.c.conversation, corrections.c.history, corrections.c.sentiment)
        learnt = sa.select(corrections).where(IN_FORCE, ~_is_new(catalogue))
        earlier = learnt.order_by(corrections.c.seq.desc()).limit(MOST_EARLIER)
        return cls(catalogue.active(), _lessons(connection, new), _lessons(connection, earlier))

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.parent, self.new)

    def require_current(self, connection: Connection, catalogue: Catalogue) -> None:
        standing = connection.execute(sa.select(corrections.c.seq).where(corrections.c.state != WITHDRAWN)).scalars()
        if not {*self.new, *self.earlier} <= set(standing):
            raise ConflictError(
                "A correction was erased or withdrawn during the run, so it was dropped. Retrain again."
            )
        if catalogue.active() != self.parent:
            raise ConflictError("Another version became active during the run, so it was dropped. Retrain again.")

    def mark_learnt(self, connection: Connection, version: Version) -> None:
        connection.execute(corrections.update().where(corrections.c.seq.in_(self.new)).values(version=version.number))


def _is_new(catalogue: Catalogue) -> Any:
    """After a change of encoder, everything that was learnt must be learnt again."""
    return corrections.c.state == PENDING if catalogue.fits(catalogue.chosen()) else sa.true()


def _new(catalogue: Catalogue, *columns: Any) -> Any:
    query = sa.select(corrections.c.seq, *columns).where(IN_FORCE, _is_new(catalogue))
    return query.order_by(corrections.c.seq).limit(MOST_NEW)


def _fingerprint(parent: Version, numbers: Iterable[int]) -> str:
    return digest(f"{parent.number} {parent.encoder_sha256} {list(numbers)}")


def _lessons(connection: Connection, query: Any) -> dict[int, Lesson]:
    return {
        row.seq: Lesson(row.conversation, tuple(Turn(**turn) for turn in row.history), tuple(row.sentiment))
        for row in connection.execute(query)
    }
