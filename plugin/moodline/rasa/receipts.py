"""Which deliveries have gone out from this server. The database hears of each one as soon as it can."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from cachetools import LRUCache

from moodline.errors import StoreError
from moodline.handoff.desk import Desk
from moodline.handoff.records import Delivery
from moodline.periodic import Periodic

_PAUSE = 0.1
_REMEMBERED = 10_000


class Receipts:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._sent: LRUCache[tuple[str, str], bool] = LRUCache(_REMEMBERED)
        self._unstored: deque[tuple[str, list[str], str]] = deque(maxlen=_REMEMBERED)
        self._job: Periodic | None = None

    def __contains__(self, delivery: Delivery) -> bool:
        return (delivery.conversation, delivery.id) in self._sent

    def add(self, claimed: Delivery, sent: Sequence[Delivery] = ()) -> None:
        """End the claim on a conversation's deliveries, of which these were `sent`."""
        self._sent.update({(delivery.conversation, delivery.id): True for delivery in sent})
        self._unstored.append((claimed.conversation, [delivery.id for delivery in sent], claimed.id))
        self._job = self._job or Periodic(self._store, _PAUSE, "Moodline will mark its messages as sent later.")

    def close(self) -> None:
        if self._job:
            self._job.stop(1)
            with suppress(StoreError):
                self._store()

    def _store(self) -> None:
        while self._unstored:
            receipt = self._unstored.popleft()
            try:
                self._desk.sign_off(*receipt)
            except StoreError:
                self._unstored.appendleft(receipt)
                raise
