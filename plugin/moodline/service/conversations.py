"""Stored conversations, for operators to read."""

from typing import Any

from moodline.conversation import MOODLINE
from moodline.errors import NotFoundError
from moodline.handoff import lifecycle
from moodline.handoff.deliveries import unsent
from moodline.service.service import Request
from moodline.store.corrections import HISTORY, labels_in_force
from moodline.store.erasure import OUT_OF_REACH
from moodline.store.overview import PERIODS, read_overview
from moodline.store.turns import find_turn, latest_turns, recent_conversations, session_turns

PAGE = 200
RECENT = 50


def read(request: Request) -> dict[str, Any]:
    name, before = request.fields["conversation"], request.fields.get("before")
    with request.service.database.read() as connection:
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
        "handoffs_on": request.service.settings.has_operators,
    }


def recent(request: Request) -> dict[str, Any]:
    with request.service.database.read() as connection:
        found = recent_conversations(connection, RECENT)
    return {"conversations": [{"conversation": name, "turn": turn.to_dict()} for name, turn in found]}


def explain(request: Request) -> dict[str, Any]:
    name = request.fields["conversation"]
    with request.service.database.read() as connection:
        turn = find_turn(connection, name, request.fields["turn"])
        if turn is None or turn.author == MOODLINE:
            raise NotFoundError("The conversation has no scored turn with this id.")
        history = [earlier.turn for earlier in session_turns(connection, name, HISTORY, turn)]
    return {"words": request.service.scorer.score(history, explain=True).to_dict()["explanation"]["words"]}


def overview(request: Request) -> dict[str, Any]:
    with request.service.database.read() as connection:
        return read_overview(connection, PERIODS[request.fields.get("period", "day")])


def forget(request: Request) -> dict[str, Any]:
    rows, scrubbed = request.service.desk.forget(request.fields["conversation"])
    return {"erased": rows, "scrubbed": scrubbed, "out_of_reach": OUT_OF_REACH}
