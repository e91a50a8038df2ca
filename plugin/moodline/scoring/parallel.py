"""Run a function over a stream on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8


def cores() -> int:
    return min(os.cpu_count() or 1, _MAX_THREADS)


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like Executor.map, which would read all of `items` first. Their error is raised after the results before it."""
    threads = cores()
    pending: deque[Future[Result]] = deque()
    remaining = iter(items)
    with ThreadPoolExecutor(threads) as pool:
        while True:
            try:
                pending.append(pool.submit(function, next(remaining)))
            except Exception as error:
                yield from (future.result() for future in pending)
                if isinstance(error, StopIteration):
                    return
                raise
            if len(pending) > 8 * threads:
                yield pending.popleft().result()
