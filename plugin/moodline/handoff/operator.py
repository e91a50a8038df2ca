"""The operator's side of handoffs. Each method is one transaction, and counts as a heartbeat."""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from moodline.conversation import AGENT
from moodline.errors import ConflictError, MoodlineError, NotFoundError
from moodline.handoff import lifecycle, presence
from moodline.handoff.deliveries import add_delivery
from moodline.handoff.desk import Desk
from moodline.handoff.records import TAKEN, WAITING, Delivery, Handoff
from moodline.logged import RECORDING, LoggedTurn
from moodline.masking import mask_cards
from moodline.store.database import Connection
from moodline.store.entries import Entry
from moodline.store.turns import last_customer_turn, save_turns

MAX_REPLY = 4000


class Operator:
    def __init__(self, desk: Desk, name: str) -> None:
        self._database, self._settings, self.name = desk.database, desk.settings, presence.operator_name(name)

    def beat(self, queues: Sequence[str] | None = None) -> None:
        with self._database.write() as connection:
            presence.beat(connection, self.name, queues)

    def leave(self) -> None:
        with self._database.write() as connection:
            presence.leave(connection, self.name)

    def take(self, conversation: str) -> Handoff:
        """Take a waiting conversation, or step into one that the bot has. Taking it again changes nothing."""
        with self._working() as connection:
            handoff = lifecycle.current(connection, conversation) or self._step_in(connection, conversation)
            if handoff.state == WAITING and (taken := lifecycle.take(connection, handoff, self.name)):
                return taken
            return self._own(connection, conversation)

    def reply(self, conversation: str, text: str, reply_id: str | None = None) -> str:
        """Queue a message for the customer. A retry with the same `reply_id` sends no second one."""
        if not text.strip() or len(text) > MAX_REPLY:
            raise MoodlineError(f"A reply must have 1 to {MAX_REPLY:,} characters.")
        text, reply_id, now = mask_cards(text.strip()), reply_id or uuid.uuid4().hex, time.time()
        with self._working() as connection:
            handoff = self._own(connection, conversation)
            delivery = Delivery(conversation, reply_id, now, None, text, self.name, handoff.source, handoff.channel)
            if add_delivery(connection, delivery):
                turn = LoggedTurn(AGENT, text, "operator", reply_id, now, self.name, handoff.source)
                save_turns(connection, [Entry(conversation, turn)])
        return reply_id

    def end(self, conversation: str, outcome: str) -> Handoff | None:
        """Return the conversation to the bot, or close it. None if the bot has it already."""
        with self._working() as connection:
            if lifecycle.current(connection, conversation) is None:
                self._last_turn(connection, conversation)
                return None
            return lifecycle.end(connection, self._settings, self._own(connection, conversation), outcome)

    @contextmanager
    def _working(self) -> Iterator[Connection]:
        with self._database.write() as connection:
            presence.beat(connection, self.name)
            yield connection

    def _last_turn(self, connection: Connection, conversation: str) -> LoggedTurn:
        if turn := last_customer_turn(connection, conversation):
            return turn
        raise NotFoundError("No conversation has this id.")

    def _step_in(self, connection: Connection, conversation: str) -> Handoff:
        turn = self._last_turn(connection, conversation)
        if turn.source == RECORDING:
            raise ConflictError("This is a recorded call, so there is nobody to talk to.")
        if not self._settings.has_operators:
            raise ConflictError("Handoffs are only recorded. In moodline.yml, set handoff.console and turn shadow off.")
        return lifecycle.begin(connection, self._settings, conversation, replace(turn, decision=None))

    def _own(self, connection: Connection, conversation: str) -> Handoff:
        handoff = lifecycle.current(connection, conversation)
        if handoff is None or handoff.state != TAKEN:
            self._last_turn(connection, conversation)
            raise ConflictError("You have not taken this conversation, or the bot has it back. Take it first.")
        if handoff.operator != self.name:
            raise ConflictError(f"{handoff.operator} has already taken this conversation.")
        return handoff
