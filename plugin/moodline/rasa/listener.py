"""The event broker."""

import asyncio
import logging
from typing import Any

from rasa.core.brokers.broker import EventBroker
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.utils.endpoints import EndpointConfig

from moodline.errors import without_text
from moodline.handoff.desk import Desk
from moodline.rasa.events import ends_in_a_correction, items, session_entries, session_turns
from moodline.settings import Settings
from moodline.store.corrections import HISTORY
from moodline.store.entries import Correction, Entry
from moodline.store.recorder import Recorder
from moodline.upkeep import start_upkeep

log = logging.getLogger(__name__)


class MoodListener(EventBroker):  # type: ignore[misc]
    """Stores each turn in the background. Rasa takes one broker, so the builder's own goes under `delegate`."""

    def __init__(self, delegate: EventBroker | None = None) -> None:
        self._delegate = delegate
        self._recorder: Recorder | None = None
        self._jobs = []
        try:
            self._settings = Settings.load()
            desk = Desk(self._settings)
            self._recorder, self._jobs = Recorder(desk.record, self._settings.state), start_upkeep(desk)
        except Exception as error:
            log.error("Moodline could not start, so no turn is stored. %s", without_text(error))

    @classmethod
    async def from_endpoint_config(
        cls, broker_config: EndpointConfig, event_loop: asyncio.AbstractEventLoop | None = None
    ) -> "MoodListener":
        delegate = broker_config.kwargs.get("delegate")
        loop = event_loop or asyncio.get_running_loop()
        return cls(await EventBroker.create(EndpointConfig.from_dict(delegate), loop) if delegate else None)

    def publish(self, event: dict[str, Any]) -> None:
        try:
            if self._recorder:
                for item in items(event, self._settings):
                    entry = Entry(str(event["sender_id"]), item)
                    if isinstance(item, Correction):
                        self._recorder.keep([entry])
                    else:
                        self._recorder.put(entry)
        except Exception as error:  # Rasa would lose the turn
            log.error("Moodline could not store an event. %s", without_text(error))
        if self._delegate:
            self._delegate.publish(event)

    def keep_corrected_turns(self, tracker: DialogueStateTracker) -> None:
        """Call this before a tracker's events are published. Its turns may still be in another server's queue."""
        if self._recorder and ends_in_a_correction(tracker):
            self._recorder.keep(session_entries(tracker, session_turns(tracker, self._settings)[-HISTORY:]))

    def is_ready(self) -> bool:
        return self._delegate is None or bool(self._delegate.is_ready())

    async def close(self) -> None:
        for job in self._jobs:
            job.stop()
        if self._recorder:
            await asyncio.to_thread(self._recorder.close)
        if self._delegate:
            await self._delegate.close()
