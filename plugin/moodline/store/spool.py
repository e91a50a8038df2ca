"""A bounded queue of entries with a copy on disk, so that it outlives a killed process.

The file takes all its space at the start, so a disk that fills later does not matter. It has the number of dropped
entries, then a ring of JSON lines in which free space is zeros. So it needs no index, and keeps no text that is stored.
"""

import json
import shutil
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from moodline.project import make_private
from moodline.store.entries import Entry
from moodline.store.locks import try_file_lock
from moodline.store.losses import Dropped

FOLDER = "spool-1"
_HEADER = 8


class Spool:
    """`capacity` is in bytes. Until `open` succeeds, the queue is only in memory."""

    def __init__(self, state: Path, capacity: int) -> None:
        self._folder, self._capacity = state / FOLDER, capacity
        self.dropped = Dropped(_new_name(), 0)
        self._lines: deque[bytes] = deque()
        self._start = self._used = 0
        self._file: BinaryIO | None = None
        self._is_closed = self._stays = False
        self._lock, self._held = threading.Lock(), ExitStack()

    def __len__(self) -> int:
        return len(self._lines)

    def open(self) -> None:
        """Make the file, unless it is there. It never takes a disk's last space from the database."""
        if self._file or self._is_closed:
            return
        path = self._make_folder() / f"{self.dropped.counter}.queue"
        if shutil.disk_usage(self._folder).free < 2 * self._capacity:
            raise OSError("The disk is nearly full.")
        with ExitStack() as held:
            if not _own(path, held):
                return
            held.callback(self._discard, path)
            file = held.enter_context(path.open("wb", buffering=0))
            if file.write(bytes(_HEADER + self._capacity)) < _HEADER + self._capacity:
                raise OSError("The disk is full.")
            with self._lock:
                self._file, self._held = file, held.pop_all()
                self._copy(self._start, b"".join(self._lines))
        self.count_dropped(0)

    def close(self, *, is_stored: bool) -> None:
        """Unless all that it has `is_stored`, the file stays for `left_behind`."""
        with self._lock:
            self._is_closed, self._stays, self._file = True, not is_stored, None
            self._held.close()

    def append(self, entries: Sequence[Entry]) -> bool:
        """False if there is no room for them all."""
        lines = [f"{json.dumps(entry.to_dict(), default=str)}\n".encode() for entry in entries]
        data = b"".join(lines)
        with self._lock:
            if self._used + len(data) >= self._capacity:
                return False
            self._copy(self._start + self._used, data)
            self._lines += lines
            self._used += len(data)
        return True

    def leave_behind(self, entries: Sequence[Entry]) -> None:
        """Keep entries for which the queue has no room in a file of their own."""
        draft = self._make_folder() / f"{_new_name()}.draft"
        try:
            draft.write_text(json.dumps([entry.to_dict() for entry in entries], default=str))
            draft.replace(draft.with_suffix(".json"))
        finally:
            draft.unlink(missing_ok=True)

    def oldest(self, count: int) -> list[Entry]:
        with self._lock:
            lines = list(islice(self._lines, count))
        return [Entry.from_dict(json.loads(line)) for line in lines]

    def remove(self, count: int) -> None:
        with self._lock:
            size = sum(len(self._lines.popleft()) for _ in range(count))
            self._copy(self._start, bytes(size))
            self._start, self._used = (self._start + size) % self._capacity, self._used - size

    def count_dropped(self, count: int) -> None:
        with self._lock:
            self.dropped = self.dropped.plus(count)
            self._write(0, self.dropped.total.to_bytes(_HEADER, "big"))

    def _discard(self, path: Path) -> None:
        if not self._stays:
            path.unlink(missing_ok=True)

    def _make_folder(self) -> Path:
        make_private(self._folder.parent)
        self._folder.mkdir(exist_ok=True)
        return self._folder

    def _copy(self, place: int, data: bytes) -> None:
        place %= self._capacity
        self._write(_HEADER + place, data[: self._capacity - place])
        self._write(_HEADER, data[self._capacity - place :])

    def _write(self, place: int, data: bytes) -> None:
        if self._file and data:
            with suppress(OSError):  # the entries are still in memory
                self._file.seek(place)
                self._file.write(data)


def left_behind(state: Path) -> Iterator[tuple[list[Entry], Dropped]]:
    """What each file that no process owns holds. It is removed when the caller comes back for the next."""
    paths = [*sorted((state / FOLDER).glob("*.queue")), *sorted((state / FOLDER).glob("*.json"))]
    for path in paths:
        with ExitStack() as held, suppress(FileNotFoundError):  # another process was quicker
            if _own(path, held):
                yield _read(path)
                path.unlink()


def _read(path: Path) -> tuple[list[Entry], Dropped]:
    """A line that was being written when the process or the machine died counts as dropped."""
    data, entries = path.read_bytes(), []
    dropped, lines = Dropped(path.stem, 0), [data]
    if path.suffix == ".queue":
        newer, _, older = data[_HEADER:].partition(b"\0")
        dropped = dropped.plus(int.from_bytes(data[:_HEADER], "big"))
        lines = [b"[%b]" % line for line in (older + newer).replace(b"\0", b"").splitlines()]
    for line in lines:
        try:
            entries += [Entry.from_dict(fields) for fields in json.loads(line)]
        except (ValueError, KeyError, TypeError):
            dropped = dropped.plus(1)
    return entries, dropped


def _own(path: Path, held: ExitStack) -> bool:
    """Lock a file until `held` closes. The lock's own file goes once there is nothing left to lock."""
    lock = path.with_suffix(".lock")

    def tidy() -> None:
        if not path.exists():
            lock.unlink(missing_ok=True)

    held.callback(tidy)
    return try_file_lock(lock, held)


def _new_name() -> str:
    return f"{time.time_ns()}-{uuid.uuid4().hex[:8]}"
