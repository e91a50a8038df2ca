"""What rules need to remember of a session."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass

from moodline.conversation import CUSTOMER, is_payload
from moodline.decision import HANDOFF, Decision
from moodline.logged import LoggedTurn
from moodline.mood import Mood

LOOK_BACK = 100


@dataclass(frozen=True, slots=True)
class Moment:
    """A customer's turn, the `number`th. `fallbacks` counts the turns so far that the bot did not understand.

    `language` is None until they have written more than one plain word, from which it is often mistaken.
    """

    turn: LoggedTurn
    mood: Mood | None
    number: int
    first_score: float | None
    fallbacks: int
    language: str | None


class Course:
    """A session so far. Adding a turn costs the same at any length.

    A handoff decision wipes the slate for streaks, windows and fallbacks, so that one spell of anger hands over once.
    """

    def __init__(self, turns: Iterable[LoggedTurn] = ()) -> None:
        self.recent: deque[Moment] = deque(maxlen=LOOK_BACK)
        self.times_fired: Counter[str] = Counter()
        self.last_fired: dict[str, int] = {}
        self.last_decision: Decision | None = None
        self.language: str | None = None
        self._number = self._fallbacks = 0
        self._first_score: float | None = None
        self._fallback_counted = True
        for turn in turns:
            self.add(turn)

    def moment(self, turn: LoggedTurn) -> Moment:
        """`turn` as the customer's next one. A button's payload says nothing of how they feel."""
        mood = None if is_payload(turn.text) else turn.mood
        first_score = mood.score if mood and self._first_score is None else self._first_score
        language = mood.language if mood and (self.language or _shows_language(turn.text)) else self.language
        return Moment(turn, mood, self._number + 1, first_score, self._fallbacks + turn.fallback, language)

    def add(self, turn: LoggedTurn) -> None:
        if turn.speaker != CUSTOMER:
            if turn.fallback and not self._fallback_counted:
                self._fallbacks += 1
                self._fallback_counted = True
        elif not turn.held:
            moment = self.moment(turn)
            self._number, self._first_score, self._fallbacks = moment.number, moment.first_score, moment.fallbacks
            self._fallback_counted, self.language = turn.fallback, moment.language
            self.recent.append(moment)
            self._note(turn.decision)

    def _note(self, decision: Decision | None) -> None:
        self.last_decision = decision
        if decision:
            self.times_fired[decision.rule] += 1
            self.last_fired[decision.rule] = self._number
            if decision.action == HANDOFF:
                self.recent.clear()
                self._fallbacks, self._fallback_counted = 0, True


def _shows_language(text: str) -> bool:
    words = set(re.findall(r"[^\W\d_]+", text[:200].lower()))
    return len(words) > 1 or not "".join(words).isascii()
