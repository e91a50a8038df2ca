"""Write and read the turns of conversations."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from moodline.conversation import CUSTOMER
from moodline.logged import LoggedTurn
from moodline.masking import masked
from moodline.store.database import Connection, insert_new
from moodline.store.entries import Entry, SessionStart
from moodline.store.tables import sessions, turns

_EMPTY = dict.fromkeys(column.name for column in turns.c if column.name != "seq")
_OLDEST_FIRST = (turns.c.time, turns.c.seq)
_NEWEST_FIRST = (turns.c.time.desc(), turns.c.seq.desc())


def save_turns(connection: Connection, entries: Sequence[Entry]) -> None:
    """Write the turns and session starts that are not stored yet."""
    starts = [{"conversation": name, "time": item.time} for name, item in entries if isinstance(item, SessionStart)]
    insert_new(connection, sessions, starts)
    insert_new(connection, turns, [_row(name, item) for name, item in entries if isinstance(item, LoggedTurn)])


def _row(conversation: str, turn: LoggedTurn) -> dict[str, Any]:
    return {
        **_EMPTY,
        **masked(turn).to_dict(),
        "conversation": conversation,
        "time": turn.time,
        "score": turn.mood and turn.mood.score,
        "action": turn.decision and turn.decision.action,
        "rule": turn.decision and turn.decision.rule,
    }


def _read(connection: Connection, query: Any) -> list[LoggedTurn]:
    return [LoggedTurn.from_dict(row) for row in connection.execute(query).mappings()]


def _of(conversation: str) -> Any:
    return sa.select(turns).where(turns.c.conversation == conversation)


def find_turn(connection: Connection, conversation: str, turn_id: str) -> LoggedTurn | None:
    return next(iter(_read(connection, _of(conversation).where(turns.c.id == turn_id))), None)


def last_customer_turn(connection: Connection, conversation: str, until: float | None = None) -> LoggedTurn | None:
    query = _of(conversation).where(turns.c.speaker == CUSTOMER).order_by(*_NEWEST_FIRST).limit(1)
    return next(iter(_read(connection, query if until is None else query.where(turns.c.time <= until))), None)


def latest_turns(connection: Connection, conversation: str, limit: int, before: str | None = None) -> list[LoggedTurn]:
    """The last `limit` turns, or the last ones `before` the turn with that id, oldest first."""
    if before is None:
        return _latest(connection, conversation, limit)
    return _latest(connection, conversation, limit + 1, *_up_to(connection, conversation, before))[:-1]


def session_turns(
    connection: Connection, conversation: str, limit: int, upto: LoggedTurn | None = None
) -> list[LoggedTurn]:
    """The last `limit` turns of the latest session, or of the session of the stored turn `upto`, ending with it."""
    start = sa.select(sa.func.coalesce(sa.func.max(sessions.c.time), 0)).where(sessions.c.conversation == conversation)
    if upto is None:
        return _latest(connection, conversation, limit, turns.c.time >= start.scalar_subquery())
    since = turns.c.time >= start.where(sessions.c.time <= upto.time).scalar_subquery()
    return _latest(connection, conversation, limit, since, *_up_to(connection, conversation, upto.id))


def _latest(connection: Connection, conversation: str, limit: int, *conditions: Any) -> list[LoggedTurn]:
    return _read(connection, _of(conversation).where(*conditions).order_by(*_NEWEST_FIRST).limit(limit))[::-1]


def _up_to(connection: Connection, conversation: str, turn_id: str) -> list[Any]:
    end = connection.execute(_of(conversation).where(turns.c.id == turn_id)).first()
    if end is None:
        return [sa.false()]
    return [turns.c.time <= end.time, sa.or_(turns.c.time < end.time, turns.c.seq <= end.seq)]


def newest_turns(connection: Connection, limit: int, *conditions: Any) -> list[tuple[str, LoggedTurn]]:
    """The newest turns of all conversations, each with its conversation."""
    rows = connection.execute(sa.select(turns).where(*conditions).order_by(turns.c.time.desc()).limit(limit))
    return [(row["conversation"], LoggedTurn.from_dict(row)) for row in rows.mappings()]


def recent_conversations(connection: Connection, limit: int) -> list[tuple[str, LoggedTurn]]:
    """The conversations among the newest turns, each with its customer's last turn."""
    newest = sa.select(turns.c.conversation, turns.c.seq).where(turns.c.speaker == CUSTOMER)
    last: dict[str, int] = {}
    for conversation, seq in connection.execute(newest.order_by(turns.c.time.desc()).limit(40 * limit)):
        last.setdefault(conversation, seq)
    return newest_turns(connection, limit, turns.c.seq.in_(list(last.values())[:limit]))


def all_sessions(connection: Connection) -> Iterator[tuple[str, list[LoggedTurn]]]:
    """Every stored session with its conversation, read as a stream."""
    everything = sa.select(turns).order_by(turns.c.conversation, *_OLDEST_FIRST)
    rows = connection.execute(everything.execution_options(stream_results=True)).mappings()
    starts_of = sa.select(sessions.c.time).where(sessions.c.conversation == sa.bindparam("name"))
    for conversation, own in groupby(rows, lambda row: row["conversation"]):
        starts = sorted(connection.execute(starts_of, {"name": conversation}).scalars())
        numbered = ((bisect_right(starts, row["time"]), row) for row in own)
        for _, session in groupby(numbered, lambda pair: pair[0]):
            yield conversation, [LoggedTurn.from_dict(row) for _, row in session]
