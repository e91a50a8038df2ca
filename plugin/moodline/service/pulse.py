"""Whether the database answers, told promptly even when it hangs."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from moodline.handoff.desk import Desk

PATIENCE = 2


class Pulse:
    """Callers share one question, and no other is asked until it is answered."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._thread, self._lock = desk, ThreadPoolExecutor(1), threading.Lock()
        self._asked: tuple[Future[Any], float] | None = None

    def is_up(self) -> bool:
        with self._lock:
            if self._asked is None or self._asked[0].done():
                self._asked = self._thread.submit(self._desk.standing, ""), time.monotonic() + PATIENCE
            answer, deadline = self._asked
        return bool(wait([answer], max(0, deadline - time.monotonic())).done) and not answer.exception()
