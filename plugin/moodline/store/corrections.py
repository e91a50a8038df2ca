"""Operators' labels. Each keeps its own copy of the history, so that it outlives its conversation."""

from collections.abc import Sequence

import sqlalchemy as sa

from moodline.conversation import CUSTOMER, Turn
from moodline.errors import MoodlineError, NotFoundError
from moodline.masking import mask_cards
from moodline.store.database import Connection, insert_new
from moodline.store.entries import Correction
from moodline.store.tables import corrections
from moodline.store.turns import find_turn, last_customer_turn, session_turns

PENDING = "pending"
CONSOLIDATED = "consolidated"
REPLACED = "replaced"
WITHDRAWN = "withdrawn"
IN_FORCE = corrections.c.state.in_([PENDING, CONSOLIDATED])
HISTORY = 60


def correct_stored_turn(connection: Connection, conversation: str, correction: Correction) -> None:
    turn = (
        find_turn(connection, conversation, correction.turn)
        if correction.turn
        else last_customer_turn(connection, conversation, correction.time)
    )
    if turn is None:
        raise NotFoundError("The turn to correct is not in the store.")
    history = [earlier.turn for earlier in session_turns(connection, conversation, HISTORY, turn)]
    save_correction(connection, conversation, correction, turn.id, history, turn.mood.label if turn.mood else None)


def save_correction(
    connection: Connection,
    conversation: str,
    correction: Correction,
    turn_id: str,
    history: Sequence[Turn],
    predicted: str | None = None,
) -> bool:
    """Label the last turn of `history`, in place of any earlier label. False if this correction is already stored."""
    if not history or history[-1].speaker != CUSTOMER:
        raise MoodlineError("Only a customer's turn can be corrected.")
    row = {
        "conversation": conversation,
        "id": correction.id,
        "turn": turn_id,
        "time": correction.time,
        "history": [turn._replace(text=mask_cards(turn.text))._asdict() for turn in history[-HISTORY:]],
        "sentiment": list(correction.sentiment),
        "predicted": predicted,
        "operator": correction.operator,
        "state": PENDING,
    }
    if not insert_new(connection, corrections, row):
        return False
    same_turn = (corrections.c.conversation == conversation, corrections.c.turn == turn_id, IN_FORCE)
    newest = sa.select(corrections.c.id).where(*same_turn).order_by(corrections.c.time.desc()).limit(1)
    others = corrections.c.id != connection.execute(newest).scalar()
    connection.execute(corrections.update().where(*same_turn, others).values(state=REPLACED))
    return True
