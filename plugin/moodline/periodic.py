"""Work that is done again and again, in the background."""

import logging
import threading
from collections.abc import Callable

from moodline.errors import without_text

log = logging.getLogger(__name__)


class Trouble:
    """Logs a failure once, however long it lasts."""

    def __init__(self, consequence: str) -> None:
        self._consequence = consequence
        self._last: str | None = None

    def report(self, error: BaseException) -> None:
        if (cause := without_text(error)) != self._last:
            log.error("%s %s", self._consequence, cause)
        self._last = cause

    def clear(self) -> None:
        self._last = None


class Periodic:
    """Runs `job` now and after every `pause` seconds, on a thread of its own. A job that fails is tried again."""

    def __init__(self, job: Callable[[], object], pause: float, consequence: str) -> None:
        self._job, self._pause, self._trouble = job, pause, Trouble(consequence)
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._repeat, name="moodline", daemon=True)
        self._thread.start()

    def stop(self, patience: float = 0) -> None:
        """Waits up to `patience` seconds for a run under way."""
        self._stopped.set()
        self._thread.join(patience)

    def _repeat(self) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            try:
                self._job()
                self._trouble.clear()
                pause = self._pause
            except Exception as error:
                self._trouble.report(error)
                pause = min(max(self._pause, 0.5), 30)
