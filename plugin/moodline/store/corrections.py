"""Operators' labels. Each keeps its own copy of the history, so that it outlives its conversation."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from moodline.conversation import CUSTOMER, Turn
from moodline.errors import MoodlineError, NotFoundError
from moodline.masking import masked_text
from moodline.store.database import Connection, insert_new
from moodline.store.entries import Correction
from moodline.store.tables import corrections, digest
from moodline.store.turns import find_turn, last_customer_turn, session_turns

PENDING = "pending"
CONSOLIDATED = "consolidated"
REPLACED = "replaced"
WITHDRAWN = "withdrawn"
IN_FORCE = corrections.c.state.in_([PENDING, CONSOLIDATED])
HISTORY = 60


class Saved(NamedTuple):
    """Where a correction is kept. `is_new` is false if it was there already."""

    conversation: str
    id: str
    is_new: bool


def correct_stored_turn(connection: Connection, conversation: str, correction: Correction) -> Saved:
    turn = (
        find_turn(connection, conversation, correction.turn)
        if correction.turn
        else last_customer_turn(connection, conversation, correction.time)
    )
    if turn is None:
        raise NotFoundError("The turn to correct is not in the store.")
    history = [earlier.turn for earlier in session_turns(connection, conversation, HISTORY, turn)]
    predicted = turn.mood.label if turn.mood else None
    return correct_history(connection, conversation, replace(correction, turn=turn.id), history, predicted)


def correct_history(
    connection: Connection,
    conversation: str | None,
    correction: Correction,
    history: Sequence[Turn],
    predicted: str | None = None,
) -> Saved:
    """Label the last turn of `history`, in place of any earlier label. Missing ids are derived from the content."""
    if not history or history[-1].speaker != CUSTOMER:
        raise MoodlineError("Only a customer's turn can be corrected.")
    kept = [{"speaker": t.speaker, "text": masked_text(t.text), "author": t.author} for t in history[-HISTORY:]]
    turn_id = correction.turn or digest(json.dumps(kept))
    conversation = conversation or f"feedback-{turn_id}"
    name = correction.id or digest(json.dumps([turn_id, correction.sentiment]))
    fresh = {"time": correction.time, "operator": correction.operator, "state": PENDING, "version": None}
    row = {"conversation": conversation, "id": name, "turn": turn_id, "history": kept, "predicted": predicted, **fresh}
    own = corrections.c.conversation == conversation
    # Without an id of its own, a label that was replaced or withdrawn and is now given again looks like a repeat.
    again = corrections.update().where(own, corrections.c.id == name, ~IN_FORCE).values(fresh)
    is_new = insert_new(connection, corrections, {**row, "sentiment": list(correction.sentiment)}) or (
        not correction.id and connection.execute(again).rowcount > 0
    )
    if is_new:
        same_turn = sa.select(corrections.c.seq, corrections.c.state).where(own, corrections.c.turn == turn_id)
        labels = connection.execute(same_turn.order_by(corrections.c.time.desc(), corrections.c.seq.desc()))
        if older := [seq for seq, state in labels if state in (PENDING, CONSOLIDATED)][1:]:
            connection.execute(corrections.update().where(corrections.c.seq.in_(older)).values(state=REPLACED))
    return Saved(conversation, name, is_new)


def labels_in_force(connection: Connection, conversation: str) -> dict[str, dict[str, Any]]:
    """The sentiment and the operator of each corrected turn, by the turn's id."""
    query = sa.select(corrections.c.turn, corrections.c.sentiment, corrections.c.operator, corrections.c.state)
    rows = connection.execute(query.where(corrections.c.conversation == conversation))
    return {
        turn: {"sentiment": sentiment, "operator": operator}
        for turn, sentiment, operator, state in rows
        if state in (PENDING, CONSOLIDATED)
    }


def count_by_state(connection: Connection) -> dict[str, int]:
    counted = connection.execute(sa.select(corrections.c.state, sa.func.count()).group_by(corrections.c.state))
    return {PENDING: 0, CONSOLIDATED: 0, **dict(counted.all())}


def list_pending(connection: Connection, doubted: Sequence[int], limit: int | None = None) -> list[dict[str, Any]]:
    """The `doubted` ones first, then the newest. `before` is the message that the labelled one answers."""
    is_doubted = sa.case((corrections.c.seq.in_(doubted), 1), else_=0).label("doubted")
    query = sa.select(corrections, is_doubted).where(corrections.c.state == PENDING)
    rows = connection.execute(query.order_by(is_doubted.desc(), corrections.c.seq.desc()).limit(limit)).mappings()
    return [
        {
            "number": row["seq"],
            **{name: row[name] for name in ("conversation", "time", "sentiment", "predicted", "operator")},
            "text": row["history"][-1]["text"],
            "before": row["history"][-2]["text"] if len(row["history"]) > 1 else None,
            "doubted": bool(row["doubted"]),
        }
        for row in rows
    ]


def withdraw(connection: Connection, numbers: Sequence[int] | None) -> int:
    """Those with these numbers, or with None all that are pending."""
    which = corrections.c.state == PENDING if numbers is None else corrections.c.seq.in_(numbers)
    return int(connection.execute(corrections.update().where(IN_FORCE, which).values(state=WITHDRAWN)).rowcount)
