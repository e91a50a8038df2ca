"""Rules, and which of them decides a turn."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from moodline.conversation import CUSTOMER
from moodline.decision import EMPATHIZE, HANDOFF, Decision
from moodline.logged import LoggedTurn
from moodline.rules.conditions import Condition, names_under, parse_condition
from moodline.rules.course import Course, Moment


@dataclass(frozen=True, slots=True)
class Rule:
    """After firing it rests for `cooldown` customer turns, and it fires at most `cap` times in a session."""

    when: Condition
    decision: Decision
    cooldown: int
    cap: int | None
    slots: frozenset[str]
    intents: frozenset[str]

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Rule":
        """A rule of moodline.yml that the schema has passed."""
        usual = {"queue": "default", "priority": "normal"} if fields["action"] == HANDOFF else {}
        decision = Decision.from_dict({**usual, **fields, "rule": fields["name"]})
        slots, intents = (frozenset(names_under(key, fields["when"])) for key in ("slots", "intent"))
        return cls(
            parse_condition(fields["when"]), decision, fields.get("cooldown", 0), fields.get("cap"), slots, intents
        )

    def is_ready(self, course: Course, now: Moment) -> bool:
        name = self.decision.rule
        rested = name not in course.last_fired or now.number - course.last_fired[name] > self.cooldown
        return rested and (self.cap is None or course.times_fired[name] < self.cap)


@dataclass(frozen=True, slots=True)
class Rules:
    """The first rule that is ready and holds decides. `languages` are the ones that the bot speaks."""

    ordered: tuple[Rule, ...]
    languages: tuple[str, ...]

    @property
    def slots(self) -> frozenset[str]:
        return frozenset().union(*(rule.slots for rule in self.ordered))

    def decide(self, course: Course, turn: LoggedTurn) -> Decision | None:
        """The decision for the turn that comes after `course`."""
        if turn.speaker != CUSTOMER or turn.held:
            return None
        now = course.moment(turn)
        for rule in self.ordered:
            if rule.is_ready(course, now) and (rule.decision.action != EMPATHIZE or self._may_empathize(course, now)):
                holds, values = rule.when.test(now, course.recent)
                if holds:
                    return replace(rule.decision, values=values)
        return None

    def replay(self, turns: Iterable[LoggedTurn]) -> Iterator[Decision | None]:
        """The decision for each turn of a session."""
        course = Course()
        for turn in turns:
            decision = self.decide(course, turn)
            course.add(turn if decision is turn.decision else replace(turn, decision=decision))
            yield decision

    def _may_empathize(self, course: Course, now: Moment) -> bool:
        if course.last_decision and course.last_decision.action == EMPATHIZE:
            return False
        return now.language is None or now.language in self.languages
