"""What the plugin keeps from one turn to the next."""

import weakref
from typing import Any

from cachetools import LRUCache

from moodline.handoff.desk import Desk
from moodline.lines import load_lines
from moodline.periodic import Trouble
from moodline.rasa.component import MoodScorer
from moodline.rasa.deadlines import READ_DEADLINE, WRITE_DEADLINE, Deadline
from moodline.rasa.receipts import Receipts
from moodline.rasa.tickets import make_atomic
from moodline.settings import Settings

_REMEMBERED = 10_000


class Plugin:
    """`routes` holds each customer's last channel that can push."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.desk = settings, Desk(settings)
        self.scorer: MoodScorer | None = None
        self.reading, self.writing = Deadline(READ_DEADLINE), Deadline(WRITE_DEADLINE)
        self.store_trouble = Trouble("Moodline goes by the tracker for who has a conversation.")
        self.receipts = Receipts(self.desk)
        weakref.finalize(self, self.receipts.close)
        self.routes: LRUCache[str, Any] = LRUCache(_REMEMBERED)
        load_lines()
        if settings.has_operators:
            make_atomic()
            self.reading.start(lambda: self.desk.standing(""))  # connect and migrate now, not on a customer's turn
