"""The steps of a handoff, each inside the caller's transaction. Only one of two racing callers can make a step."""

import time
import uuid
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from moodline.conversation import CUSTOMER
from moodline.handoff import presence
from moodline.handoff.deliveries import add_delivery
from moodline.handoff.outbox import announce
from moodline.handoff.records import CLOSED, RETURNED, TAKEN, TIMEOUT, VANISHED, WAITING, Delivery, Handoff
from moodline.logged import LoggedTurn
from moodline.masking import masked
from moodline.settings import Settings
from moodline.store.database import Connection, insert_new
from moodline.store.tables import handoffs, turns

_HOLDING = sa.select(handoffs).where(handoffs.c.holds == sa.bindparam("conversation"))


def current(connection: Connection, conversation: str) -> Handoff | None:
    row = connection.execute(_HOLDING, {"conversation": conversation}).mappings().first()
    return Handoff.of(row) if row else None


def latest(connection: Connection, conversation: str) -> Handoff | None:
    query = sa.select(handoffs).where(handoffs.c.conversation == conversation).order_by(handoffs.c.opened.desc())
    row = connection.execute(query.limit(1)).mappings().first()
    return Handoff.of(row) if row else None


def all_open(connection: Connection) -> list[Handoff]:
    rows = connection.execute(sa.select(handoffs).where(handoffs.c.ended.is_(None))).mappings()
    return [Handoff.of(row) for row in rows]


def begin(
    connection: Connection, settings: Settings, conversation: str, turn: LoggedTurn, outcome: str | None = None
) -> Handoff:
    """Start a handoff at `turn`, or return the one that is open. One with an `outcome` is over as it begins."""
    if standing := current(connection, conversation):
        return standing
    decision, now = masked(turn).decision, time.time()
    handoff = Handoff(
        id=uuid.uuid4().hex,
        conversation=conversation,
        state=CLOSED if outcome else WAITING,
        opened=now,
        outcome=outcome,
        queue=decision.queue if decision else "default",
        priority=decision.priority if decision else "normal",
        turn=turn.id,
        decision=decision.to_dict() if decision else None,
        source=turn.source,
        channel=turn.channel,
        ended=now if outcome else None,
    )
    if not insert_new(connection, handoffs, {**handoff.to_dict(), "holds": None if outcome else conversation}):
        return begin(connection, settings, conversation, turn, outcome)
    if decision:
        _announce(connection, settings, "handoff.opened", handoff)
    return handoff


def take(connection: Connection, handoff: Handoff, operator: str) -> Handoff | None:
    taken = _move(connection, handoff, state=TAKEN, operator=operator, taken=time.time())
    if taken:
        _tell(connection, taken, TAKEN)
    return taken


def end(
    connection: Connection, settings: Settings, handoff: Handoff, outcome: str, *, tell: bool = True
) -> Handoff | None:
    state = RETURNED if outcome == RETURNED else CLOSED
    ended = _move(connection, handoff, state=state, outcome=outcome, ended=time.time())
    if ended:
        _announce(connection, settings, "handoff.ended", ended)
        if tell:
            _tell(connection, ended, outcome)
    return ended


def lapse(connection: Connection, settings: Settings, handoff: Handoff) -> str | None:
    """The outcome that is due because the customer is left talking to nobody, if they are."""
    limits, now = settings.handoff, time.time()
    if handoff.taken is None:
        return TIMEOUT if now - handoff.opened > limits.wait else None
    if handoff.operator not in presence.present(connection, limits.heartbeat):
        return VANISHED
    if now - handoff.taken <= limits.idle:
        return None
    since = (turns.c.conversation == handoff.conversation, turns.c.time >= handoff.taken)
    replied = connection.execute(sa.select(sa.func.max(turns.c.time)).where(*since, turns.c.author == "operator"))
    if (last_reply := replied.scalar()) is None:
        return VANISHED
    unanswered = (turns.c.speaker == CUSTOMER, turns.c.time > last_reply, turns.c.time < now - limits.idle)
    return VANISHED if connection.execute(sa.select(turns.c.seq).where(*since, *unanswered).limit(1)).first() else None


def _move(connection: Connection, handoff: Handoff, **changes: Any) -> Handoff | None:
    unchanged = (handoffs.c.id == handoff.id, handoffs.c.state == handoff.state)
    released = {"holds": None} if "ended" in changes else {}
    moved = connection.execute(handoffs.update().where(*unchanged).values(**changes, **released)).rowcount
    return replace(handoff, **changes) if moved else None


def _tell(connection: Connection, handoff: Handoff, line: str) -> None:
    route = {"source": handoff.source, "channel": handoff.channel}
    add_delivery(connection, Delivery(handoff.conversation, f"{handoff.id}-{line}", time.time(), line, **route))


def _announce(connection: Connection, settings: Settings, kind: str, handoff: Handoff) -> None:
    if settings.handoff.webhook and handoff.decision:
        announce(connection, kind, handoff.conversation, handoff.id, handoff=handoff.to_dict(), reason=handoff.decision)
