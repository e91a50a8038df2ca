"""The corrections that a retrain would learn now."""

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
class Batch:
    """The lessons by their corrections' numbers. `parent` is the version to start from."""

    parent: Version
    new: dict[int, Lesson]
    earlier: dict[int, Lesson]

    @classmethod
    def gather(cls, connection: Connection, catalogue: Catalogue, *, with_earlier: bool = True) -> "Batch":
        """After a change of encoder, everything that was learnt must be learnt again."""
        parent = catalogue.active()
        is_new = corrections.c.state == PENDING if parent == catalogue.chosen() else sa.true()
        new = _lessons(connection, is_new, corrections.c.seq, MOST_NEW)
        return cls(parent, new, _lessons(connection, ~is_new, corrections.c.seq.desc(), MOST_EARLIER * with_earlier))

    @property
    def fingerprint(self) -> str:
        return digest(f"{self.parent.number} {self.parent.encoder_sha256} {list(self.new)}")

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


def _lessons(connection: Connection, condition: Any, order: Any, limit: int) -> dict[int, Lesson]:
    rows = connection.execute(sa.select(corrections).where(IN_FORCE, condition).order_by(order).limit(limit))
    return {
        row.seq: Lesson(row.conversation, tuple(Turn(**turn) for turn in row.history), tuple(row.sentiment))
        for row in rows
    }
