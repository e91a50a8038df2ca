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
# In tenths of the deadline.
_MOST_STEPS = 200


class Deadline:
    """While a call that missed its deadline is still stuck, further calls fail at once."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._threads = seconds, ThreadPoolExecutor(4, "moodline")
        self._answers = 0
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
            if await self._ends_in_time(future):
                return future.result()
            if not future.cancel():
                self._stuck = future
                if late:
                    future.add_done_callback(lambda done: done.exception() or late(done.result()))
        raise StoreError(f"The database did not answer within {self._seconds} s.")

    async def _ends_in_time(self, future: Future[Any]) -> bool:
        """A crowd is not the database's fault: neither the loop's work for others counts, nor a line that moves."""
        watched, step, waited = asyncio.wrap_future(future), self._seconds / 10, 0.0
        watched.add_done_callback(self._note_answer)
        for _ in range(_MOST_STEPS):
            answers, worked = self._answers, time.thread_time()
            await asyncio.wait([watched], timeout=step)
            if answers == self._answers:
                waited += max(0, step - (time.thread_time() - worked))
            if future.done() or waited >= self._seconds:
                break
        return future.done()

    def _note_answer(self, done: "asyncio.Future[Any]") -> None:
        self._answers += not (done.cancelled() or done.exception())
