"""Conditions: data that is tested against a turn and the turns before it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol

from moodline.mood import SIGNALS
from moodline.rules.course import Moment
from moodline.rules.facts import FACTS, Fact, slot
from moodline.rules.matching import Matcher, matcher

_SIGNAL_ON = 0.5


class Finding(NamedTuple):
    """`holds` is None where it cannot be known, such as a mood after a button press. `values` settled it."""

    holds: bool | None
    values: dict[str, Any]


class Condition(Protocol):
    def test(self, now: Moment, earlier: Sequence[Moment]) -> Finding: ...


@dataclass(frozen=True, slots=True)
class Comparison:
    name: str
    fact: Fact
    matches: Matcher

    def test(self, now: Moment, earlier: Sequence[Moment]) -> Finding:
        if (value := self.fact(now)) is None:
            return Finding(None, {})
        return Finding(self.matches(value), {self.name: round(value, 3) if type(value) is float else value})


@dataclass(frozen=True, slots=True)
class Combination:
    """One part that is `decisive` settles it: False for `all`, True for `any`."""

    parts: tuple[Condition, ...]
    decisive: bool

    def test(self, now: Moment, earlier: Sequence[Moment]) -> Finding:
        values, known = {}, True
        for part in self.parts:
            finding = part.test(now, earlier)
            if finding.holds is self.decisive:
                return finding
            known = known and finding.holds is not None
            values.update(finding.values)
        return Finding(not self.decisive if known else None, values)


@dataclass(frozen=True, slots=True)
class Negation:
    part: Condition

    def test(self, now: Moment, earlier: Sequence[Moment]) -> Finding:
        holds, values = self.part.test(now, earlier)
        return Finding(None if holds is None else not holds, values)


@dataclass(frozen=True, slots=True)
class Window:
    """At least `times` of the last `turns` turns. Earlier turns of which it cannot be known are passed over."""

    name: str
    part: Condition
    turns: int
    times: int

    def test(self, now: Moment, earlier: Sequence[Moment]) -> Finding:
        latest = self.part.test(now, ())
        if latest.holds is None:
            return latest
        before = (self.part.test(moment, ()) for moment in reversed(earlier))
        known = chain([latest], (finding for finding in before if finding.holds is not None))
        hits = [finding.values for finding in islice(known, self.turns) if finding.holds]
        values: dict[str, list[Any]] = {}
        for hit in reversed(hits):
            for name, value in hit.items():
                values.setdefault(f"{self.name}.{name}", []).append(value)
        return Finding(len(hits) >= self.times, values)


def parse_condition(fields: Mapping[str, Any]) -> Condition:
    """A `when` that the schema has passed. Its keys must all hold."""
    return Combination(tuple(part for key, given in fields.items() for part in _parts(key, given)), decisive=False)


def names_under(wanted: str, fields: Any) -> Iterator[str]:
    """The names that a `when` gives under one key, such as "slots" or "intent"."""
    for key, given in fields.items() if isinstance(fields, Mapping) else enumerate(fields):
        if key == wanted:
            yield from [given] if isinstance(given, str) else given
        elif key != "slots" and isinstance(given, (Mapping, list)):
            yield from names_under(wanted, given)


def _parts(key: str, given: Any) -> Iterator[Condition]:
    if key in ("all", "any"):
        yield Combination(tuple(map(parse_condition, given)), decisive=key == "any")
    elif key == "not":
        yield Negation(parse_condition(given))
    elif key in ("streak", "window"):
        yield Window(key, parse_condition(given["of"]), int(given["turns"]), given.get("times", given["turns"]))
    elif key == "slots":
        yield from (Comparison(f"slots.{name}", slot(name), matcher(wanted)) for name, wanted in given.items())
    elif key in SIGNALS and isinstance(given, bool):
        yield Comparison(key, FACTS[key], matcher({"at_least" if given else "below": _SIGNAL_ON}))
    else:
        yield Comparison(key, FACTS[key], matcher(given))
