"""The bot's side of handoffs and of the store. Each method is one transaction, and may wait for the database."""

from collections.abc import Sequence
from typing import NamedTuple

from moodline.decision import ALERT
from moodline.handoff import deliveries, lifecycle, presence
from moodline.handoff.outbox import announce
from moodline.handoff.records import CANCELLED, NOBODY, TRANSFERRED, WAITING, Delivery, Handoff
from moodline.logged import LoggedTurn
from moodline.masking import masked
from moodline.settings import Settings
from moodline.store import erasure
from moodline.store.corrections import correct_stored_turn
from moodline.store.database import Connection, Database
from moodline.store.entries import Correction, Entry
from moodline.store.losses import Dropped, note_dropped
from moodline.store.recorder import recover
from moodline.store.turns import save_turns

_GRACE = 5


class Standing(NamedTuple):
    """Who has a conversation, and what its customer has yet to be told. `lapsed` is an outcome that is due."""

    handoff: Handoff | None
    unsent: list[Delivery]
    lapsed: str | None

    @property
    def is_waiting(self) -> bool:
        return self.handoff is not None and self.handoff.state == WAITING


class Desk:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.database = settings, Database(settings)

    def record(self, entries: Sequence[Entry], dropped: Dropped | None = None) -> None:
        with self.database.write() as connection:
            self.save(connection, entries)
            if dropped:
                note_dropped(connection, dropped)

    def save(self, connection: Connection, entries: Sequence[Entry]) -> None:
        """Store the entries that are new, and queue a webhook for each alert among them."""
        entries = erasure.not_erased(connection, entries)
        save_turns(connection, entries)
        for conversation, item in entries:
            if isinstance(item, Correction):
                correct_stored_turn(connection, conversation, item)
            elif isinstance(item, LoggedTurn) and item.decision and self.settings.handoff.webhook:
                decision = masked(item).decision
                if decision and decision.action == ALERT and not decision.recorded_only:
                    announce(connection, "alert.raised", conversation, item.id, item, reason=decision.to_dict())

    def hand_over(self, conversation: str, turn: LoggedTurn, earlier: Sequence[Entry]) -> Handoff:
        """Store the session with the handoff, so that the operator has the transcript whatever happens next."""
        with self.database.write() as connection:
            self.save(connection, [*earlier, Entry(conversation, turn)])
            return self.begin(connection, conversation, turn)

    def begin(self, connection: Connection, conversation: str, turn: LoggedTurn) -> Handoff:
        """Carry out the handoff decision of a stored turn. A helpdesk has no heartbeat, so it counts as present."""
        limits, queue = self.settings.handoff, turn.decision.queue if turn.decision else None
        outcome: str | None = TRANSFERRED
        if self.settings.has_operators:
            outcome = None if limits.webhook or presence.present(connection, limits.heartbeat, queue) else NOBODY
        return lifecycle.begin(connection, self.settings, conversation, turn, outcome)

    def standing(self, conversation: str) -> Standing:
        """Only reads, so a writer that holds SQLite's lock does not delay it."""
        with self.database.read() as connection:
            handoff = lifecycle.current(connection, conversation)
            lapsed = lifecycle.lapse(connection, self.settings, handoff) if handoff else None
            return Standing(handoff, deliveries.unsent(connection, conversation), lapsed)

    def settle(self, conversation: str, *, cancel: bool = False) -> Standing:
        """End the handoff if it has lapsed, or if the customer wants to `cancel` and is still waiting."""
        with self.database.write() as connection:
            if handoff := lifecycle.current(connection, conversation):
                cancelled = cancel and handoff.state == WAITING
                if outcome := CANCELLED if cancelled else lifecycle.lapse(connection, self.settings, handoff):
                    lifecycle.end(connection, self.settings, handoff, outcome)
        return self.standing(conversation)

    def withdraw(self, handoff: Handoff, outcome: str = NOBODY) -> None:
        """End a handoff that was committed too late for the customer to hear of it, or that the bot gave up on."""
        with self.database.write() as connection:
            if handoff.is_open:
                lifecycle.end(connection, self.settings, handoff, outcome, tell=False)

    def sweep(self) -> None:
        """Give the bot back every conversation in which the customer is left talking to nobody."""
        with self.database.read() as connection:
            lapsed = [one for one in lifecycle.all_open(connection) if lifecycle.lapse(connection, self.settings, one)]
        for handoff in lapsed:
            self.settle(handoff.conversation)

    def fresh_unsent(self, source: str) -> list[Delivery]:
        with self.database.read() as connection:
            return deliveries.fresh_unsent(connection, source)

    def claim(self, conversation: str, first: str) -> bool:
        """After an outage, the server whose claim ran out gets a moment to say that it did send them."""
        with self.database.write() as connection:
            return deliveries.claim(connection, conversation, first, take_over=self.database.steady_for > _GRACE)

    def sign_off(self, conversation: str, sent: Sequence[str], claimed: str) -> None:
        """Mark deliveries as sent, and end the claim that began at the id `claimed`."""
        with self.database.write() as connection:
            deliveries.mark_sent(connection, conversation, sent)
            deliveries.release(connection, conversation, claimed)

    def forget(self, conversation: str) -> erasure.Erased:
        recover(self.record, self.settings.state)  # or a stopped bot's queue would keep the text
        return erasure.forget(self.database, conversation)
