"""One retraining run. Nothing changes until its last transaction, so a crash before that leaves all as it was."""

import hashlib
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from moodline.errors import ConflictError, MoodlineError, StoreError, missing_extra
from moodline.learning import rehearsal
from moodline.project import make_private
from moodline.versions import runs
from moodline.versions.batch import Batch, Pending
from moodline.versions.catalogue import Catalogue, Version
from moodline.versions.shelf import Shelf, pack


def require_extra() -> None:
    """Without importing any of it, since servers ask too."""
    for name in "torch", "torch_geometric", "transformers", "onnx", "safetensors":
        if find_spec(name) is None:
            raise missing_extra("train", name)


def require_ready(shelf: Shelf) -> None:
    """Raise if a run could not start. It creates no database."""
    require_extra()
    if not shelf.database.exists:
        rehearsal.require_enough([])
    with shelf.database.read() as connection:
        pending = Pending.read(connection, Catalogue(connection, shelf.manifest))
    rehearsal.require_enough(pending.conversations.values())


def is_due(shelf: Shelf) -> bool:
    """By the schedule. A batch that was refused, or rolled back, is not tried again until it changes."""
    every, last = shelf.settings.learning.every, runs.last_run(shelf.database)
    if not every or (last and (last["state"] == runs.RUNNING or time.time() - last["time"] < every)):
        return False
    with shelf.database.read() as connection:
        pending = Pending.read(connection, Catalogue(connection, shelf.manifest))
        if runs.was_judged(connection, pending.fingerprint):
            return False
    with suppress(MoodlineError):
        rehearsal.require_enough(pending.conversations.values())
        return True
    return False


def retrain(shelf: Shelf, progress: Callable[[str], None], *, if_due: bool = False) -> dict[str, Any] | None:
    """The finished run, or None if it was not due."""
    if not if_due:
        require_ready(shelf)
    with shelf.database.lock(runs.LOCK, patience=1) as is_ours:
        if not is_ours:
            if if_due:
                return None
            raise ConflictError("A retrain is already running. `moodline versions list` shows how far it is.")
        runs.close_interrupted(shelf.database)
        if if_due:
            if not is_due(shelf):
                return None
            require_extra()
        with shelf.database.read() as connection:
            batch = Batch.gather(connection, Catalogue(connection, shelf.manifest))
        _Run(shelf, batch, progress).complete()
        return runs.last_run(shelf.database)


class _Run:
    def __init__(self, shelf: Shelf, batch: Batch, progress: Callable[[str], None]) -> None:
        self._shelf, self._database, self._batch, self._progress = shelf, shelf.database, batch, progress
        self._work = make_private(shelf.settings.state) / "retraining"
        with self._database.write() as connection:
            self._run = runs.begin_run(connection, len(batch.new), batch.fingerprint)
            self._number = Catalogue(connection, shelf.manifest).all()[-1].number + 1

    def complete(self) -> None:
        candidate = self._work / "candidate"
        try:
            shutil.rmtree(candidate, ignore_errors=True)
            self._phase("starting")
            self._conclude(self._rehearse(candidate), candidate)
        except Exception as error:
            message = str(error) if isinstance(error, MoodlineError) else f"The run failed ({type(error).__name__})."
            with suppress(StoreError), self._database.write() as connection:
                runs.update_run(connection, self._run, state=runs.FAILED, message=message)
            raise
        finally:
            shutil.rmtree(candidate, ignore_errors=True)

    @property
    def _name(self) -> str:
        return f"version-{self._number}"

    def _phase(self, phase: str) -> None:
        with self._database.write() as connection:
            self._batch.require_current(connection, Catalogue(connection, self._shelf.manifest))
            runs.update_run(connection, self._run, phase=phase)
        self._progress(phase)

    def _rehearse(self, candidate: Path) -> rehearsal.Verdict:
        new, earlier = list(self._batch.new.values()), list(self._batch.earlier.values())
        base, ratio = self._shelf.folder(self._batch.parent), self._shelf.settings.learning.ratio
        options: dict[str, Any] = {"seed": self._number, "cache": self._work / "cache", "progress": self._phase}
        return rehearsal.rehearse(base, candidate, self._name, new, earlier, ratio=ratio, **options)

    def _conclude(self, verdict: rehearsal.Verdict, candidate: Path) -> None:
        batch, archive, checks = self._batch, pack(candidate), verdict.to_dict()["checks"]
        numbers = list(batch.new)
        found = {"checks": checks, "doubted": [numbers[place] for place in verdict.doubted]}
        self._phase("storing")
        with self._database.write(alone=True) as connection:
            catalogue = Catalogue(connection, self._shelf.manifest)
            batch.require_current(connection, catalogue)
            if not verdict.accepted:
                runs.update_run(connection, self._run, state=runs.REFUSED, message=verdict.reason, **found)
                return
            version = Version(
                self._number,
                self._name,
                batch.parent.encoder_sha256,
                batch.parent.number,
                time.time(),
                len(batch.new),
                checks,
                hashlib.sha256(archive).hexdigest()[:12],
            )
            catalogue.add(version, archive)
            batch.mark_learnt(connection, version)
            catalogue.activate(version)
            message = (
                f"{self._name} is active. It agrees with {verdict.learned} of the {len(batch.new)} new corrections."
            )
            runs.update_run(connection, self._run, state=runs.ACCEPTED, message=message, **found)
