"""The stored versions, and which one is active. Number 0 is the base model, which is not stored."""

import time
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from moodline.errors import ConflictError, NotFoundError
from moodline.scoring.folder import Manifest
from moodline.store.corrections import CONSOLIDATED, IN_FORCE, PENDING
from moodline.store.database import Connection
from moodline.store.tables import activations, corrections, versions

BASE = 0


@dataclass(frozen=True, slots=True)
class Version:
    """`corrections` is how many it learnt that its `parent` had not. `checks` are the gate's figures."""

    number: int
    name: str
    encoder_sha256: str
    parent: int | None = None
    time: float | None = None
    corrections: int = 0
    checks: list[dict[str, Any]] | None = None
    digest: str = ""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


_LISTED = sa.select(*(versions.c[name] for name in Version.__slots__))
_ACTIVE = sa.select(activations.c.version).order_by(activations.c.seq.desc()).limit(1)


class Catalogue:
    def __init__(self, connection: Connection, base: Manifest) -> None:
        self._connection, self.base = connection, Version(BASE, base.name, base.encoder_sha256)

    def all(self) -> list[Version]:
        stored = self._connection.execute(_LISTED.order_by(versions.c.number)).mappings()
        return [self.base, *(Version(**row) for row in stored)]

    def chosen(self) -> Version:
        """The version that was last made active."""
        row = self._connection.execute(_LISTED.where(versions.c.number == _ACTIVE.scalar_subquery())).mappings().first()
        return Version(**row) if row else self.base

    def active(self) -> Version:
        """The chosen version, or the base model after an upgrade has changed the encoder under it."""
        chosen = self.chosen()
        return chosen if self.fits(chosen) else self.base

    def fits(self, version: Version) -> bool:
        return version.encoder_sha256 == self.base.encoder_sha256

    def find(self, name: str) -> Version:
        """By name or by number."""
        known = self.all()
        found = next((one for one in reversed(known) if name.strip() in (one.name, str(one.number))), None)
        if found is None:
            raise NotFoundError(f'There is no version "{name[:40]}". Use {", ".join(one.name for one in known[-10:])}.')
        if not self.fits(found):
            raise ConflictError(f"{found.name} was trained on another encoder. `moodline retrain` rebuilds it.")
        return found

    def archive(self, version: Version) -> bytes:
        query = sa.select(versions.c.archive).where(versions.c.number == version.number)
        return bytes(self._connection.execute(query).scalar())

    def add(self, version: Version, archive: bytes) -> None:
        self._connection.execute(versions.insert(), {**asdict(version), "archive": archive})

    def activate(self, version: Version) -> None:
        """Exactly the corrections that this version or one of its ancestors learnt count as consolidated."""
        parents, line = {one.number: one.parent for one in self.all()}, [version.number]
        while parent := parents[line[-1]]:
            line.append(parent)
        state = sa.case((corrections.c.version.in_(line), CONSOLIDATED), else_=PENDING)
        self._connection.execute(corrections.update().where(IN_FORCE).values(state=state))
        self._connection.execute(activations.insert(), {"version": version.number, "time": time.time()})

    def roll_back(self, name: str | None = None) -> Version:
        """Make the named version active, or else the one that the active version was trained from."""
        if name is None and self.active().parent is None:
            raise ConflictError("The base model is active, so there is nothing to roll back.")
        target = self.find(str(self.active().parent) if name is None else name)
        self.activate(target)
        return target
