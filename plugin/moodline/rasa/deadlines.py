"""Ask the database from Rasa's event loop, and give up before a customer would notice."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from moodline.errors import StoreError

T = TypeVar("T")

READ_DEADLINE = 0.1
WRITE_DEADLINE = 0.5


class Deadline:
    """While a call that missed its deadline is still stuck, further calls fail at once."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._threads = seconds, ThreadPoolExecutor(4, "moodline")
        self._stuck: Future[Any] | None = None
        self._failing_since: float | None = None

    @property
    def failing_for(self) -> float:
        return 0 if self._failing_since is None else time.monotonic() - self._failing_since

    def start(self, call: Callable[[], object]) -> None:
        """Run `call` without waiting for it."""
        self._threads.submit(call)

    async def run(self, call: Callable[[], T], late: Callable[[T], object] | None = None) -> T:
        """`late` gets the result of a call that succeeded after its deadline."""
        try:
            result = await self._result(call, late)
        except StoreError:
            self._failing_since = self._failing_since or time.monotonic()
            raise
        self._failing_since = None
        return result

    async def _result(self, call: Callable[[], T], late: Callable[[T], object] | None) -> T:
        if self._stuck is None or self._stuck.done():
            future = self._threads.submit(call)
            watched = asyncio.wrap_future(future)
            watched.add_done_callback(lambda done: done.cancelled() or done.exception())
            # In steps, because time that the loop spends on other customers is not the database's fault.
            for _ in range(10):
                await asyncio.wait([watched], timeout=self._seconds / 10)
                if future.done():
                    return future.result()
            if not future.cancel():
                self._stuck = future
                if late:
                    future.add_done_callback(lambda done: done.exception() or late(done.result()))
        raise StoreError(f"The database did not answer within {self._seconds} s.")
