"""Stored conversations, for operators to read."""

from typing import Any

from moodline.errors import NotFoundError
from moodline.handoff import lifecycle
from moodline.handoff.deliveries import unsent
from moodline.lines import MOODLINE
from moodline.service.service import Call
from moodline.store.corrections import HISTORY, labels_in_force
from moodline.store.erasure import OUT_OF_REACH
from moodline.store.overview import PERIODS, read_overview
from moodline.store.turns import find_turn, latest_turns, recent_conversations, session_turns

PAGE = 200
RECENT = 50


def read(call: Call) -> dict[str, Any]:
    name, before = call.fields["conversation"], call.fields.get("before")
    with call.service.database.read() as connection:
        turns = latest_turns(connection, name, PAGE + 1, before=before)
        if not (turns or before):
            raise NotFoundError("No conversation has this id. It may have expired, or been erased.")
        labels, handoff = labels_in_force(connection, name), lifecycle.latest(connection, name)
        waiting = {delivery.id for delivery in unsent(connection, name)}
    return {
        "turns": [
            {**turn.to_dict(), "correction": labels.get(turn.id), "unsent": turn.id in waiting}
            for turn in turns[-PAGE:]
        ],
        "has_earlier": len(turns) > PAGE,
        "handoff": handoff.to_dict() if handoff else None,
        "handoffs_on": call.service.settings.has_operators,
    }


def recent(call: Call) -> dict[str, Any]:
    with call.service.database.read() as connection:
        found = recent_conversations(connection, RECENT)
    return {"conversations": [{"conversation": name, "turn": turn.to_dict()} for name, turn in found]}


def explain(call: Call) -> dict[str, Any]:
    name = call.fields["conversation"]
    with call.service.database.read() as connection:
        turn = find_turn(connection, name, call.fields["turn"])
        if turn is None or turn.author == MOODLINE:
            raise NotFoundError("The conversation has no scored turn with this id.")
        history = [earlier.turn for earlier in session_turns(connection, name, HISTORY, turn)]
    return {"words": call.service.scorer.score(history, explain=True).to_dict()["explanation"]["words"]}


def overview(call: Call) -> dict[str, Any]:
    with call.service.database.read() as connection:
        return read_overview(connection, PERIODS[call.fields.get("period", "day")])


def forget(call: Call) -> dict[str, Any]:
    return {"erased": call.service.desk.forget(call.fields["conversation"]), "out_of_reach": OUT_OF_REACH}
