"""How mood moved in a period, and what it moved after."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

import sqlalchemy as sa

from moodline.conversation import CUSTOMER
from moodline.decision import ACTIONS, EMPATHIZE, HANDOFF
from moodline.store.database import Connection
from moodline.store.tables import turns

HOUR = 3600
# Changes are measured on this many of the period's latest turns, which bounds the cost.
SAMPLE = 30_000
_SHOWN = 8
_UPSET = -0.25


class Period(NamedTuple):
    step: int
    steps: int


PERIODS = {"day": Period(HOUR, 24), "week": Period(6 * HOUR, 28), "month": Period(24 * HOUR, 30)}


class _Turn(NamedTuple):
    """What the overview reads of a turn. Its fields are many times quicker to reach than a database row's."""

    conversation: str
    time: float
    speaker: str
    author: str | None
    intent: str | None
    answer: str
    held: bool
    score: Any
    decision: dict[str, Any] | None

    @property
    def acted(self) -> str | None:
        return self.decision["action"] if self.decision and not self.decision.get("recorded_only") else None


class _Move(NamedTuple):
    """The customer's score before and after something of some `kind`."""

    kind: str
    name: str
    before: float
    after: float


def read_overview(connection: Connection, period: Period) -> dict[str, Any]:
    start = (time.time() // period.step + 1 - period.steps) * period.step
    answer = sa.func.coalesce(sa.func.nullif(turns.c.response, ""), sa.func.substr(turns.c.text, 1, 80))
    columns = [answer if name == "answer" else turns.c[name] for name in _Turn._fields]
    latest = sa.select(*columns).where(turns.c.time >= start).order_by(turns.c.time.desc(), turns.c.seq.desc())
    rows = list(map(_Turn._make, connection.execute(latest.limit(SAMPLE)).all()))[::-1]
    moves = defaultdict(list)
    for _, own in groupby(sorted(rows, key=lambda row: row.conversation), lambda row: row.conversation):
        for move in _moves(own):
            moves[move.kind].append(move)
    return {
        "step": period.step,
        "mood": [_step(connection, start + number * period.step, period.step) for number in range(period.steps)],
        "rules": _rules(connection, start),
        "falls": {kind: _falls(moves[kind]) for kind in ("intent", "response")},
        "after": {kind: _summary(kind, moves[kind]) for kind in (EMPATHIZE, "no_empathy", HANDOFF)},
        "sampled": SAMPLE if len(rows) == SAMPLE else None,
    }


def _step(connection: Connection, start: float, length: float) -> dict[str, Any]:
    query = sa.select(sa.func.count(turns.c.score), sa.func.avg(turns.c.score))
    count, score = connection.execute(query.where(turns.c.time >= start, turns.c.time < start + length)).one()
    return {"time": start, "turns": count, "score": score}


def _rules(connection: Connection, start: float) -> list[dict[str, Any]]:
    count = sa.func.count().label("count")
    query = sa.select(turns.c.rule, turns.c.action, count).where(turns.c.action.in_(ACTIONS), turns.c.time >= start)
    return list(map(dict, connection.execute(query.group_by("rule", "action").order_by(count.desc())).mappings()))


def _moves(rows: Iterable[_Turn]) -> Iterator[_Move]:
    """From each customer's turn to their next, and from a handoff to their last turn with the operator."""
    last, responses, handed_over, last_held = None, set(), None, None
    for row in rows:
        if row.speaker != CUSTOMER:
            responses |= {row.answer} if row.author == "bot" else set()
        elif row.score is not None and row.held:
            last, last_held = None, row
        elif row.score is not None:
            if handed_over and last_held:
                yield _Move(HANDOFF, "", handed_over.score, last_held.score)
            if last and row.time - last.time < HOUR:
                yield from (_Move(kind, name, last.score, row.score) for kind, name in _causes(last, responses))
            last, responses, last_held = row, set(), None
            handed_over = row if row.acted == HANDOFF else None
    if handed_over and last_held:
        yield _Move(HANDOFF, "", handed_over.score, last_held.score)


def _causes(row: _Turn, responses: set[str]) -> Iterator[tuple[str, str]]:
    yield from (("response", response) for response in responses)
    if row.intent:
        yield "intent", row.intent
    if row.acted == EMPATHIZE:
        yield EMPATHIZE, ""
    elif row.score <= _UPSET and row.acted != HANDOFF:
        yield "no_empathy", ""


def _falls(moves: list[_Move]) -> list[dict[str, Any]]:
    """By the sum of the changes, so that what is both bad and common comes first."""
    named = groupby(sorted(moves, key=lambda move: move.name), lambda move: move.name)
    falling = [one for name, own in named if (one := _summary(name, list(own))) and _is_fall(one)]
    return sorted(falling, key=lambda one: one["change"] * one["count"])[:_SHOWN]


def _is_fall(summary: dict[str, Any]) -> bool:
    """A good mood that fades to neutral is none."""
    return bool(max(summary["change"], summary["after"]) <= -0.02)


def _summary(name: str, moves: list[_Move]) -> dict[str, Any] | None:
    if not moves:
        return None
    before, after = fmean(move.before for move in moves), fmean(move.after for move in moves)
    return {"name": name, "count": len(moves), "before": before, "after": after, "change": after - before}
