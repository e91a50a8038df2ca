"""Moods and labels for conversations that the caller sends whole."""

import time
from typing import Any

from moodline.conversation import CUSTOMER, Turn, parse_turns, readings
from moodline.errors import MoodlineError
from moodline.labels import parse_correction
from moodline.service.service import FieldError, Request
from moodline.store.corrections import correct_history, correct_stored_turn
from moodline.store.entries import Correction


def analyze(request: Request) -> dict[str, Any]:
    return request.service.scorer.score(_turns(request.fields), explain=request.fields.get("explain", False)).to_dict()


def feedback(request: Request) -> dict[str, Any]:
    fields = request.fields
    sentiment, operator = parse_correction(fields["sentiment"]), request.operator or fields.get("operator")
    correction = Correction(fields.get("id", ""), time.time(), sentiment, operator, fields.get("turn"))
    if "turn" in fields:
        if "conversation" not in fields or fields.keys() & {"text", "turns"}:
            raise FieldError('A stored "turn" needs its "conversation", and no "text" or "turns".', "turn")
        with request.service.database.write() as connection:
            return correct_stored_turn(connection, fields["conversation"], correction)._asdict()
    turns = _turns(fields)
    if turns[-1].speaker != CUSTOMER:
        raise FieldError("The last turn is the one that is labelled, and must be a customer's.", "turns")
    predicted = request.service.scorer.score(turns).label
    with request.service.database.write() as connection:
        return correct_history(connection, fields.get("conversation"), correction, turns, predicted)._asdict()


def _turns(fields: dict[str, Any]) -> list[Turn]:
    if ("text" in fields) == ("turns" in fields):
        raise FieldError('Give either "text" or "turns".', "text")
    try:
        turns = parse_turns(fields.get("text", fields))
    except MoodlineError as error:
        raise FieldError(str(error), "turns") from None
    if not any(readings(turns)):
        raise FieldError("Moodline's own lines are not scored, and there is no other turn.", "turns")
    return turns
