"""One conversation in Rasa, while its lock is held: say lines, pass on deliveries, fill slots."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice

from rasa.core.actions.action import ActionBotResponse
from rasa.core.channels.channel import CollectingOutputChannel, OutputChannel
from rasa.core.processor import MessageProcessor
from rasa.shared.core.constants import ACTION_DEFAULT_FALLBACK_NAME
from rasa.shared.core.events import ActionExecuted, AgentUttered, BotUttered, Event, SlotSet, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker

from moodline.errors import StoreError, without_text
from moodline.handoff.records import Delivery
from moodline.lines import Line
from moodline.logged import LoggedTurn
from moodline.mood import Mood
from moodline.rasa.events import note_on, session_events, session_turns
from moodline.rasa.plugin import Plugin
from moodline.rasa.secrets import note_masked_texts
from moodline.slots import slot_values
from moodline.transcripts.trackers import NOTE, part

log = logging.getLogger(__name__)


class Chat:
    """`output` is None where the customer cannot be reached now."""

    def __init__(
        self, plugin: Plugin, processor: MessageProcessor, tracker: DialogueStateTracker, output: OutputChannel | None
    ) -> None:
        self.plugin, self.processor, self.tracker, self.output = plugin, processor, tracker, output
        self.settings, self.sender = plugin.settings, str(tracker.sender_id)
        self._old = len(tracker.events)
        self._claimed: Delivery | None = None
        self._sent: list[Delivery] = []

    def fresh_events(self) -> list[Event]:
        return list(islice(self.tracker.events, self._old, None))

    def turns(self) -> list[LoggedTurn]:
        return session_turns(self.tracker, self.settings)

    async def ensure_session(self) -> None:
        """A tracker that a restart has emptied needs a session, but the bot's greeting must stay unsaid."""
        if not self.tracker.applied_events():
            await self.processor._update_tracker_session(self.tracker, CollectingOutputChannel())

    async def say(self, line: Line) -> None:
        event = await self._utterance(line)
        self.tracker.update(event)
        await self._send(event)

    async def deliver(self, deliveries: Sequence[Delivery]) -> None:
        """Put each delivery in the tracker once, and send it once, in order. One that fails holds back the rest."""
        deliveries = [delivery for delivery in deliveries if delivery not in self.plugin.receipts]
        if self.output:
            deliveries = await self._claim(deliveries)
        if not deliveries:
            return
        await self.ensure_session()
        spoken = (event for event in self.tracker.events if isinstance(event, (BotUttered, AgentUttered)))
        logged = {part(event.metadata, NOTE).get("id"): event for event in spoken}
        for delivery in deliveries:
            if delivery.id not in logged:
                logged[delivery.id] = await self._event_for(delivery)
                self.tracker.update(logged[delivery.id])
        for delivery in deliveries if self.output else ():
            await self._send(logged[delivery.id])
            self._sent.append(delivery)

    @contextmanager
    def signing_off(self) -> Iterator[None]:
        """Put this around all that may `deliver`.

        Over REST, nothing is sent until the response is, which is before the loop's next round. A server that is killed
        earlier must not have marked anything as sent.
        """
        try:
            yield
        except asyncio.CancelledError:  # the client has gone
            if type(self.output) is CollectingOutputChannel:
                self._sent.clear()
            raise
        finally:
            if self._claimed:
                asyncio.get_running_loop().call_soon(self.plugin.receipts.add, self._claimed, self._sent)

    def fill_slots(self) -> None:
        """From the session's last mood, which a button press does not have, and the last message's decision."""
        messages = [event for event in session_events(self.tracker) if isinstance(event, UserUttered)]
        mood = next((mood for message in reversed(messages) if (mood := message.parse_data.get("mood"))), None)
        decision = part(part(messages[-1].parse_data, NOTE), "decision") if messages else {}
        for name, value in slot_values(mood and Mood.from_dict(mood), decision.get("rule")).items():
            if name in self.tracker.slots and self.tracker.slots[name].value != value:
                self.tracker.update(SlotSet(name, value))

    def annotate(self) -> None:
        """Note on the new events what the listener cannot tell from an event alone."""
        fresh = self.fresh_events()
        if any(
            isinstance(event, ActionExecuted) and event.action_name == ACTION_DEFAULT_FALLBACK_NAME for event in fresh
        ):
            for event in (event for event in fresh if isinstance(event, BotUttered)):
                note_on(event)["fallback"] = True
        if secret := self.settings.store.secret_slots:
            note_masked_texts(list(self.tracker.events), fresh, secret, self.processor.domain)

    async def _event_for(self, delivery: Delivery) -> Event:
        if delivery.line:
            event = await self._utterance(Line(delivery.line))
        else:
            event = AgentUttered(delivery.text, {"operator": delivery.operator})
        note_on(event).update(id=delivery.id, time=delivery.stored_time(event.timestamp))
        return event

    async def _utterance(self, line: Line) -> BotUttered:
        """The builder's response for this line if there is one that applies, else Moodline's words."""
        domain, channel = self.processor.domain, self.output or CollectingOutputChannel()
        for name in (name for name in line.responses if name in domain.responses):
            try:
                for event in await ActionBotResponse(name, True).run(channel, self.processor.nlg, self.tracker, domain):
                    note_on(event)["line"] = line.name
                    return event
            except Exception as error:
                log.error("Moodline could not make the response %s. %s", name, without_text(error))
        text = line.text(self.turns(), self.settings.rules.languages, self.sender)
        return BotUttered(text, metadata={NOTE: {"line": line.name}})

    async def _send(self, event: Event) -> None:
        if self.output:
            message = event.message() if isinstance(event, BotUttered) else {"text": event.text}
            await self.output.send_response(self.sender, {key: message[key] for key in message if key != NOTE})

    async def _claim(self, deliveries: Sequence[Delivery]) -> Sequence[Delivery]:
        """The ones that this server may send. Stored ones wait for the database, or each server would send them."""
        if not (first := next((delivery for delivery in deliveries if delivery.time), None)):
            return deliveries
        plugin = self.plugin

        def too_late(is_ours: bool) -> None:
            if is_ours:
                plugin.receipts.add(first)

        with suppress(StoreError):
            if await plugin.writing.run(partial(plugin.desk.claim, self.sender, first.id), too_late):
                self._claimed = first
                return deliveries
        return [delivery for delivery in deliveries if not delivery.time]
