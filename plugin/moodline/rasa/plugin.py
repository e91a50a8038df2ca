"""What the plugin keeps from one turn to the next."""

from typing import Any

from cachetools import LRUCache

from moodline.handoff.desk import Desk
from moodline.lines import load_lines
from moodline.periodic import Trouble
from moodline.rasa.component import MoodScorer
from moodline.rasa.deadlines import READ_DEADLINE, WRITE_DEADLINE, Deadline
from moodline.settings import Settings

_REMEMBERED = 10_000


class Plugin:
    """`sent` holds the deliveries that went out from here, and `routes` each customer's last channel that can push."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.desk = settings, Desk(settings)
        self.scorer: MoodScorer | None = None
        self.reading, self.writing = Deadline(READ_DEADLINE), Deadline(WRITE_DEADLINE)
        self.store_trouble = Trouble("Moodline goes by the tracker for who has a conversation.")
        self.sent: LRUCache[tuple[str, str], bool] = LRUCache(_REMEMBERED)
        self.routes: LRUCache[str, Any] = LRUCache(_REMEMBERED)
        load_lines()
        if settings.has_operators:
            self.reading.start(lambda: self.desk.standing(""))  # connect and migrate now, not on a customer's turn
