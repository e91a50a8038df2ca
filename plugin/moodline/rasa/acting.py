"""After the bot has understood a message, and before it answers: decide, and act on the decision."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rasa.shared.core.constants import REQUESTED_SLOT
from rasa.shared.core.events import BotUttered, ConversationPaused, SlotSet

from moodline.decision import EMPATHIZE, HANDOFF, Decision
from moodline.errors import StoreError, without_text
from moodline.handoff.records import NOBODY, TRANSFERRED, WAITING, Handoff
from moodline.lines import Line, line_for
from moodline.logged import LoggedTurn
from moodline.masking import visible_slots
from moodline.rasa import pausing
from moodline.rasa.chat import Chat
from moodline.rasa.events import logged_turn, note_on, session_entries
from moodline.rasa.secrets import note_secret_answer
from moodline.rules import Course

log = logging.getLogger(__name__)


class Acting:
    """Made once the message is in the tracker, before it has filled any slot."""

    def __init__(self, chat: Chat) -> None:
        self._chat, self._settings, self._tracker = chat, chat.settings, chat.tracker
        self._message, self._slots_before = chat.tracker.latest_message, chat.tracker.current_slot_values()
        note_secret_answer(self._message, self._slots_before, self._settings.store.secret_slots)
        chat.fill_slots()

    async def act(self) -> bool:
        """True if the conversation was handed over, so that the bot must not answer."""
        note, rules = note_on(self._message), self._settings.rules
        if self._tracker.is_paused():  # by a transfer of the bot's own
            note["held"] = True
        filled = self._tracker.current_slot_values()
        if slots := visible_slots(filled, rules.slots, self._settings.store.secret_slots):
            note["slots"] = slots
        self._chat.annotate()
        if not (turn := logged_turn(self._message.as_dict(), self._settings)):
            return False
        earlier = [other for other in self._chat.turns() if (other.id, other.time) != (turn.id, turn.time)]
        if not (decision := rules.decide(Course(earlier), turn)):
            return False
        decision = self._in_force(decision, turn, earlier)
        note["decision"] = decision.to_dict()
        self._chat.fill_slots()
        if decision.recorded_only:
            return False
        line = line_for(decision, turn.mood)
        if decision.action == EMPATHIZE:
            await self._chat.say(line)
        if decision.action != HANDOFF:
            return False
        hand_over = self._to_operators if self._settings.has_operators else self._to_action
        return await hand_over(replace(turn, decision=decision), earlier, line)

    def _in_force(self, decision: Decision, turn: LoggedTurn, earlier: Sequence[LoggedTurn]) -> Decision:
        """Moodline cannot see when a transfer by the builder's action ends, so it counts as open for the wait."""
        recent = (other.decision for other in earlier if turn.time - other.time < self._settings.handoff.wait)
        transferred = any(other and other.action == HANDOFF and not other.recorded_only for other in recent)
        return self._settings.in_force(decision, can_run_actions=not transferred)

    async def _to_operators(self, turn: LoggedTurn, earlier: Sequence[LoggedTurn], line: Line) -> bool:
        handoff = await self._commit(turn, earlier)
        if not (handoff and handoff.is_open):
            await self._chat.say(Line(NOBODY))
            return False
        is_ours = handoff.turn == turn.id  # else another server, or an operator, was quicker
        if is_ours:
            await self._run_action()
        self._unfill()
        pausing.mirror(self._tracker, handoff.id)
        if is_ours:
            await self._chat.say(line)
        return True

    async def _to_action(self, turn: LoggedTurn, earlier: Sequence[LoggedTurn], line: Line) -> bool:
        """If the action fails, or neither speaks nor pauses, the bot answers."""
        events = await self._run_action()
        if events is None:
            return False
        await self._commit(turn, earlier)
        if not any(isinstance(event, (BotUttered, ConversationPaused)) for event in events):
            return False
        self._unfill()
        pausing.end_turn(self._tracker)
        if not any(isinstance(event, BotUttered) for event in events):
            await self._chat.say(replace(line, name=TRANSFERRED))
        return True

    async def _commit(self, turn: LoggedTurn, earlier: Sequence[LoggedTurn]) -> Handoff | None:
        plugin, sender, entries = self._chat.plugin, self._chat.sender, session_entries(self._tracker, earlier)

        def too_late(handoff: Handoff) -> None:
            if handoff.state == WAITING and handoff.turn == turn.id:
                plugin.desk.withdraw(handoff)

        try:
            return await plugin.writing.run(partial(plugin.desk.hand_over, sender, turn, entries), too_late)
        except StoreError as error:
            log.error("Moodline could not store a handoff. %s", error)
            pausing.disown(self._message, turn.id)
            return None

    async def _run_action(self) -> list[Any] | None:
        """The action's events. It is not logged as an action itself, which no story would expect."""
        processor, name, output = self._chat.processor, self._settings.handoff.action, self._chat.output
        if not name:
            return None
        try:
            events: list[Any] = await processor._get_action(name).run(
                output, processor.nlg, self._tracker, processor.domain
            )
        except Exception as error:
            log.error("The handoff action %s failed. %s", name, without_text(error))
            return None
        self._tracker.update_with_events(events, processor.domain)
        self._tracker.clear_followup_action()
        await processor.execute_side_effects(events, self._tracker, output)
        return events

    def _unfill(self) -> None:
        """A form may have taken "get me a person" as its answer."""
        asked = self._slots_before.get(REQUESTED_SLOT)
        if asked in self._slots_before and self._tracker.get_slot(asked) != self._slots_before[asked]:
            self._tracker.update(SlotSet(asked, self._slots_before[asked]))
