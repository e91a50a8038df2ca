"""Write entries in the background, through a bounded queue that counts what it drops."""

import atexit
import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from moodline.errors import StoreError, without_text
from moodline.logged import LoggedTurn
from moodline.masking import masked
from moodline.periodic import Periodic
from moodline.store.entries import Correction, Entry
from moodline.store.spool import Spool

log = logging.getLogger(__name__)

# In characters, with a flat sum for the rest of an entry: about 20,000 ordinary ones, in some 50 MB.
CAPACITY = 20_000_000
_ENTRY_SIZE = 1000
_BATCH = 500
_PAUSE = 0.25

Save = Callable[[Sequence[Entry], int], None]


class Recorder:
    """`save` takes entries and the number that were dropped since it last succeeded."""

    def __init__(self, save: Save, state: Path, capacity: int = CAPACITY) -> None:
        self._save, self._spool, self._room = save, Spool(state), capacity
        self._queue: deque[Entry] = deque()
        self._dropped = 0
        self._lock, self._flushing = threading.Lock(), threading.Lock()
        self._writer = Periodic(self.flush, _PAUSE, "Moodline cannot store turns now, and queues them.")
        atexit.register(self.close)

    def put(self, entry: Entry) -> None:
        """Never waits for the database. A correction is in a file, with the turns it may need, when this returns."""
        if isinstance(entry.item, Correction):
            with self._lock:
                needed = [queued for queued in self._queue if queued.conversation == entry.conversation]
            self._spool.keep([*needed, entry])
            return
        if isinstance(entry.item, LoggedTurn):
            entry = entry._replace(item=masked(entry.item))
        with self._lock:
            if _size(entry) <= self._room:
                self._room -= _size(entry)
                self._queue.append(entry)
                return
            if not self._dropped:
                log.error("Moodline's queue is full, so it drops and counts turns until the database catches up.")
            self._dropped += 1

    def flush(self) -> None:
        with self._flushing:
            while self._queue or self._dropped:
                with self._lock:
                    batch, dropped = list(islice(self._queue, _BATCH)), self._dropped
                self._write(batch, dropped)
                with self._lock:
                    self._dropped -= dropped
                    self._room += sum(_size(self._queue.popleft()) for _ in batch)
            for kept in self._spool.drain():
                self._write(kept, 0)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._writer.stop()
        try:
            self.flush()
        except StoreError as error:
            log.error("Moodline stops with %d events not stored. %s", len(self._queue), error)

    def _write(self, batch: Sequence[Entry], dropped: int) -> None:
        """An entry that can never be stored must not hold up the others."""
        try:
            self._save(batch, dropped)
        except (StoreError, OSError):
            raise
        except Exception as error:
            if len(batch) > 1:
                self._write(batch[: len(batch) // 2], 0)
                self._write(batch[len(batch) // 2 :], dropped)
            else:
                log.error("Moodline dropped an event that it cannot store. %s", without_text(error))
                self._save([], dropped + 1)


def _size(entry: Entry) -> int:
    return _ENTRY_SIZE + (len(entry.item.text) if isinstance(entry.item, LoggedTurn) else 0)
