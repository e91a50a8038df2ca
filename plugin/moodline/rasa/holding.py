"""Before the bot hears a message: does a person have this conversation?"""

from functools import partial

from rasa.core.channels.channel import UserMessage

from moodline.errors import StoreError
from moodline.handoff.desk import Standing
from moodline.handoff.records import CANCELLED, VANISHED, Delivery
from moodline.lines import cancels
from moodline.rasa import pausing
from moodline.rasa.chat import Chat
from moodline.rasa.events import note_on
from moodline.rasa.secrets import note_secret_answer

# A client that cannot be pushed to sends this, and gets what operators have written. It is not a turn.
POLL = "/moodline_poll"


class Holding:
    """The store decides who has a conversation. While it does not answer, the tracker does."""

    def __init__(self, chat: Chat) -> None:
        self._chat, self._plugin = chat, chat.plugin
        self.handoff = pausing.held_for(chat.tracker)
        self.cancelled = False
        self._outcome: str | None = None
        self.unsent: list[Delivery] = []

    async def look_up(self, text: str = "") -> None:
        if not (self.handoff or self._chat.settings.has_operators):
            return
        desk, sender, standing = self._plugin.desk, self._chat.sender, None
        cancel = cancels(text, self._chat.settings.handoff.cancel_words)
        try:
            standing = await self._plugin.reading.run(partial(desk.standing, sender))
            self._adopt(standing)
            cancel = cancel and standing.is_waiting
            if self.handoff and (cancel or standing.lapsed):
                self._adopt(await self._plugin.writing.run(partial(desk.settle, sender, cancel=cancel)))
                self.cancelled = cancel and not self.handoff
            self._plugin.store_trouble.clear()
        except StoreError as error:
            self._plugin.store_trouble.report(error)
            out_of_reach = self._plugin.reading.failing_for > self._chat.settings.handoff.heartbeat
            if self.handoff and (cancel or out_of_reach or (standing and standing.lapsed)):
                self._outcome = CANCELLED if cancel else (standing and standing.lapsed) or VANISHED
                self.unsent.append(Delivery(sender, f"{self.handoff}-{self._outcome}", 0, self._outcome))
                self.handoff, self.cancelled = None, cancel

    async def keep(self, message: UserMessage) -> None:
        """Log a message for the operator, without starting a session, filling a slot or answering it."""
        tracker = self._chat.tracker
        await self._chat.ensure_session()
        if self.handoff:
            pausing.mirror(tracker, self.handoff)
        await self._chat.processor._handle_message_with_tracker(message, tracker)
        note_on(tracker.latest_message)["held"] = True
        note_secret_answer(
            tracker.latest_message, tracker.current_slot_values(), self._chat.settings.store.secret_slots
        )
        pausing.set_aside(tracker)

    async def catch_up(self) -> None:
        """Bring the tracker and the customer up to date."""
        if self.handoff:
            await self._chat.ensure_session()
        pausing.mirror(self._chat.tracker, self.handoff, self._outcome)
        await self._chat.deliver(self.unsent)

    def _adopt(self, standing: Standing) -> None:
        handoff, self.unsent = standing.handoff, standing.unsent
        if handoff and (outcome := pausing.given_up(self._chat.tracker, handoff)):
            self._plugin.writing.start(partial(self._plugin.desk.withdraw, handoff, outcome))
            handoff = None
        self.handoff = handoff.id if handoff else None
