"""A running conversation of a bot that is not Rasa: the same rules and handoffs, with the store as its tracker."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from moodline.conversation import AGENT, CUSTOMER, MOODLINE, is_payload
from moodline.decision import ALERT, HANDOFF
from moodline.handoff.records import NOBODY
from moodline.lines import Line, cancels, line_for
from moodline.logged import FALLBACK_INTENT, LoggedTurn
from moodline.masking import SECRET, mask_secrets, masked, spellings, visible_slots
from moodline.rules import Course
from moodline.service.service import Service
from moodline.store.database import Connection
from moodline.store.entries import Entry, SessionStart
from moodline.store.tables import digest
from moodline.store.turns import find_turn, session_turns

SOURCE = "api"
SESSION_PAUSE = 3600
SESSION_TURNS = 1000


class Running:
    def __init__(self, service: Service, conversation: str, *, new_session: bool = False) -> None:
        self._service, self._settings, self._desk, self._name = service, service.settings, service.desk, conversation
        self._wants_new_session = new_session
        with service.database.read() as connection:
            self._session = session_turns(connection, conversation, SESSION_TURNS)

    def add(self, fields: Mapping[str, Any]) -> tuple[LoggedTurn, LoggedTurn | None]:
        """The turn as it is stored, and Moodline's line after it. A turn that was sent before changes nothing."""
        with self._service.database.read() as connection:
            if known := self._known(connection, fields["id"]):
                self._wants_new_session = False
                return known
        turn = self._read(fields)
        starts = self._starts_session(turn)
        if starts:
            self._session = []
        if turn.speaker == CUSTOMER:
            turn = self._judged(turn)
        with self._service.database.write(about=self._name) as connection:
            if known := self._known(connection, turn.id):
                return known
            self._desk.save(
                connection, [Entry(self._name, item) for item in [SessionStart(turn.time)] * starts + [turn]]
            )
            self._session.append(turn)
            line = self._act(connection, turn)
            return turn, self.say(connection, line, _line_id(turn.id), turn.time) if line else None

    def words(self, line: Line) -> str:
        return line.text(self._session, self._settings.rules.languages, self._name)

    def say(self, connection: Connection, line: Line, line_id: str, when: float) -> LoggedTurn:
        said = LoggedTurn(AGENT, self.words(line), MOODLINE, line_id, when, source=SOURCE, response=line.name)
        self._desk.save(connection, [Entry(self._name, said)])
        self._session.append(said)
        return said

    def _known(self, connection: Connection, turn_id: str) -> tuple[LoggedTurn, LoggedTurn | None] | None:
        turn = find_turn(connection, self._name, turn_id)
        return (turn, find_turn(connection, self._name, _line_id(turn_id))) if turn else None

    def _read(self, fields: Mapping[str, Any]) -> LoggedTurn:
        slots, secret = fields.get("slots", {}), self._settings.store.secret_slots
        text = mask_secrets(fields["text"], spellings([slots.get(name) for name in secret]))
        turn = LoggedTurn.from_dict(
            {
                **fields,
                "text": SECRET if fields.get("secret") else text,
                "author": "bot" if fields["speaker"] == AGENT else None,
                "tone": fields.get("tone") if fields["speaker"] == CUSTOMER else None,
                "time": time.time(),
                "source": SOURCE,
                "slots": visible_slots(slots, self._settings.rules.slots, secret),
                "fallback": fields.get("fallback") or fields.get("intent") == FALLBACK_INTENT,
            }
        )
        return replace(masked(turn), held=turn.speaker == CUSTOMER and self._is_held(turn.text))

    def _is_held(self, text: str) -> bool:
        standing = self._desk.standing(self._name)
        cancel = standing.is_waiting and cancels(text, self._settings.handoff.cancel_words)
        if standing.lapsed or cancel:
            standing = self._desk.settle(self._name, cancel=cancel)
        return cancel or standing.handoff is not None

    def _starts_session(self, turn: LoggedTurn) -> bool:
        asked, self._wants_new_session = self._wants_new_session, False
        paused = bool(self._session) and turn.time - self._session[-1].time > SESSION_PAUSE and not turn.held
        return asked or paused or len(self._session) >= SESSION_TURNS

    def _judged(self, turn: LoggedTurn) -> LoggedTurn:
        if not is_payload(turn.text):
            turn = replace(turn, mood=self._service.scorer.score([one.turn for one in (*self._session, turn)]))
        decision = self._settings.rules.decide(Course(self._session), turn)
        return replace(turn, decision=self._settings.in_force(decision, can_run_actions=False)) if decision else turn

    def _act(self, connection: Connection, turn: LoggedTurn) -> Line | None:
        if not turn.decision or turn.decision.recorded_only or turn.decision.action == ALERT:
            return None
        if turn.decision.action == HANDOFF and not self._desk.begin(connection, self._name, turn).is_open:
            return Line(NOBODY)
        return line_for(turn.decision, turn.mood)


def _line_id(turn_id: str) -> str:
    return digest(f"line after {turn_id}")
