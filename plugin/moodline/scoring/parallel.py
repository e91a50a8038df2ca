"""Run a function over a stream on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from moodline.conversation import Turn

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8
# How much may be read ahead, in characters. A turn's mood takes about as much memory as a thousand of them.
_ROOM = 8_000_000
_TURN_SIZE = 1000


def cores() -> int:
    return min(os.cpu_count() or 1, _MAX_THREADS)


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    turns_of: Callable[[Item], Sequence[Turn]] = lambda _: (),
) -> Iterator[Result]:
    """Like Executor.map, which would read all of `items` first. Their error is raised after the results before it.

    With `turns_of`, it reads less far ahead where conversations are large.
    """
    threads, remaining = cores(), iter(items)
    pending: deque[tuple[Future[Result], int]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        while True:
            try:
                item = next(remaining)
            except Exception as error:
                yield from (future.result() for future, _ in pending)
                if isinstance(error, StopIteration):
                    return
                raise
            size = sum(len(turn.text) + _TURN_SIZE for turn in turns_of(item))
            while pending and (len(pending) >= 8 * threads or size + sum(held for _, held in pending) > _ROOM):
                yield pending.popleft()[0].result()
            if size > _ROOM:
                yield function(item)  # it runs alone anyway, and in this thread Ctrl-C can stop it
            else:
                pending.append((pool.submit(function, item), size))
    finally:
        pool.shutdown(cancel_futures=True)
