"""Write entries in the background, through a bounded queue that counts what it drops."""

import atexit
import logging
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from moodline.errors import StoreError, without_text
from moodline.logged import LoggedTurn
from moodline.masking import masked
from moodline.periodic import Periodic, Trouble
from moodline.store.entries import Entry
from moodline.store.losses import Dropped
from moodline.store.spool import Spool, left_behind

log = logging.getLogger(__name__)

# In bytes: about 25,000 ordinary turns.
CAPACITY = 20_000_000
_BATCH = 500
_PAUSE = 0.25

Save = Callable[[Sequence[Entry], Dropped | None], None]


class Recorder:
    """Nothing here waits for the database, except `flush` and `close`."""

    def __init__(self, save: Save, state: Path, capacity: int = CAPACITY) -> None:
        self._save, self._state, self._spool = save, state, Spool(state, capacity)
        self._counted, self._flushing = self._spool.dropped, threading.Lock()
        self._no_file = Trouble(f"Moodline cannot write in {state}, so queued turns would not outlive this process.")
        self._open()
        self._writer = Periodic(self._work, _PAUSE, "Moodline cannot store turns now, and queues them.")
        atexit.register(self.close)

    def put(self, entry: Entry) -> None:
        if not self._spool.append([_masked(entry)]):
            self._drop(1)

    def keep(self, entries: Sequence[Entry]) -> None:
        """For a correction and the turns that it needs, which are dropped only if the disk is as full as the queue."""
        entries = [_masked(entry) for entry in entries]
        try:
            if not self._spool.append(entries):
                self._spool.leave_behind(entries)
        except OSError:
            self._drop(len(entries))

    def flush(self) -> None:
        with self._flushing:
            while self._spool or self._spool.dropped != self._counted:
                batch = self._spool.oldest(_BATCH)
                self._spool.count_dropped(_save_all(self._save, batch))
                self._spool.remove(len(batch))
                if (dropped := self._spool.dropped) != self._counted:
                    self._save([], dropped)
                    self._counted = dropped
                if len(batch) < _BATCH:  # what came meanwhile can share the next transaction
                    break
            recover(self._save, self._state)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._writer.stop()
        try:
            self.flush()
        except (StoreError, OSError) as error:
            log.error("Moodline stops with %d events left for its next start. %s", len(self._spool), error)
        self._spool.close(is_stored=not self._spool and self._spool.dropped == self._counted)

    def _work(self) -> None:
        self._open()
        self.flush()

    def _open(self) -> None:
        try:
            self._spool.open()
        except OSError as error:
            self._no_file.report(StoreError(error.strerror or str(error)))

    def _drop(self, count: int) -> None:
        if self._spool.dropped == self._counted:
            log.error("Moodline's queue is full, so it drops and counts turns until the database catches up.")
        self._spool.count_dropped(count)


def recover(save: Save, state: Path) -> None:
    """Store what stopped or killed processes have left in this state folder."""
    for entries, dropped in left_behind(state):
        refused = sum(_save_all(save, entries[start : start + _BATCH]) for start in range(0, len(entries), _BATCH))
        if dropped.total or refused:
            save([], dropped.plus(refused))


def _save_all(save: Save, batch: Sequence[Entry]) -> int:
    """The number of entries that can never be stored. They must not hold up the others."""
    try:
        if batch:
            save(batch, None)
        return 0
    except (StoreError, OSError):
        raise
    except Exception as error:
        if len(batch) > 1:
            return _save_all(save, batch[: len(batch) // 2]) + _save_all(save, batch[len(batch) // 2 :])
        log.error("Moodline dropped an event that it cannot store. %s", without_text(error))
        return 1


def _masked(entry: Entry) -> Entry:
    return entry._replace(item=masked(entry.item)) if isinstance(entry.item, LoggedTurn) else entry
