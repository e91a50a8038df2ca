"""A replay, summed up for people to read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from moodline.cli.timeline import printable
from moodline.decision import Decision
from moodline.logged import LoggedTurn
from moodline.rules import Rules

EXAMPLES = 5
Decisions = Sequence[Decision | None]


class _Places:
    """How often something happened, in how many conversations, and the first few places."""

    def __init__(self) -> None:
        self.times: Counter[str] = Counter()
        self.conversations: Counter[str] = Counter()
        self.examples: dict[str, list[str]] = defaultdict(list)

    def add(self, name: object, turns: Sequence[LoggedTurn], happenings: Sequence[str | None]) -> None:
        self.conversations.update({what for what in happenings if what})
        for number, (turn, what) in enumerate(zip(turns, happenings, strict=True), 1):
            if what:
                self.times[what] += 1
                if self.times[what] <= EXAMPLES:
                    self.examples[what].append(f"    {printable(name)}, turn {number}: {printable(turn.text, 90)}")

    def lines(self, what: str, total: int) -> Iterator[str]:
        times, conversations = self.times[what], self.conversations[what]
        where = (
            f"{_count(times, 'time')} in {_count(conversations, 'conversation')} ({conversations / max(total, 1):.1%})"
        )
        yield f"{what}: {where if times else 'never'}"
        yield from self.examples[what]
        if times > EXAMPLES:
            yield f"    and {times - EXAMPLES} more, which --json shows"


class Tally:
    def __init__(self, rules: Rules, changed: Rules | None) -> None:
        self._rules, self._compares = rules, changed is not None
        self._fired, self._differences = _Places(), _Places()
        self._conversations = 0

    def add(self, name: object, turns: Sequence[LoggedTurn], decisions: Decisions, others: Decisions | None) -> None:
        self._conversations += 1
        name = f"conversation {self._conversations}" if name is None else name
        self._fired.add(name, turns, [_named(decision) if decision else None for decision in decisions])
        if others is not None:
            self._differences.add(name, turns, list(map(_difference, decisions, others)))

    def lines(self) -> Iterator[str]:
        yield f"{_count(self._conversations, 'conversation')}\n"
        for rule in self._rules.ordered:
            yield from self._fired.lines(_named(rule.decision), self._conversations)
        if self._compares:
            yield (
                "\nWith the changed settings:" if self._differences.times else "\nThe changed settings decide the same."
            )
            for difference, _ in self._differences.times.most_common():
                yield from self._differences.lines(difference, self._conversations)


def _named(decision: Decision | None) -> str:
    if decision is None:
        return "nothing"
    details = filter(None, [decision.action, decision.queue, decision.priority, decision.response])
    return f"{decision.rule} ({', '.join(details)})"


def _difference(old: Decision | None, new: Decision | None) -> str | None:
    return None if _named(old) == _named(new) else f"{_named(old)} -> {_named(new)}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
