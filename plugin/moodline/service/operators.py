"""What an operator calls to sign in and to work on handoffs."""

from typing import Any

from moodline.handoff import presence
from moodline.handoff.operator import Operator
from moodline.handoff.queue import read_alerts, read_missed, read_queue
from moodline.handoff.records import CLOSED, RETURNED
from moodline.service.service import Call


def sign_in(call: Call) -> dict[str, Any]:
    token = call.service.access.sign_in(call.fields["name"], call.fields["key"])
    return {"name": presence.operator_name(call.fields["name"]), "token": token}


def heartbeat(call: Call) -> dict[str, Any]:
    _operator(call).beat(call.fields.get("queues"))
    return {"present_for": call.service.settings.handoff.heartbeat}


def leave(call: Call) -> dict[str, Any]:
    _operator(call).leave()
    return {}


def queue(call: Call) -> dict[str, Any]:
    settings = call.service.settings
    with call.service.database.read() as connection:
        return {
            "handoffs": [item.to_dict() for item in read_queue(connection, settings)],
            "missed": [item.to_dict() for item in read_missed(connection)],
            "alerts": [{"conversation": name, "turn": turn.to_dict()} for name, turn in read_alerts(connection)],
            "operators": presence.present(connection, settings.handoff.heartbeat),
            "handoffs_on": settings.has_operators,
        }


def take(call: Call) -> dict[str, Any]:
    return {"handoff": _operator(call).take(call.fields["conversation"]).to_dict()}


def reply(call: Call) -> dict[str, Any]:
    return {"id": _operator(call).reply(call.fields["conversation"], call.fields["text"], call.fields["id"])}


def give_back(call: Call) -> dict[str, Any]:
    return _end(call, RETURNED)


def close(call: Call) -> dict[str, Any]:
    return _end(call, CLOSED)


def _end(call: Call, outcome: str) -> dict[str, Any]:
    ended = _operator(call).end(call.fields["conversation"], outcome)
    return {"handoff": ended.to_dict() if ended else None}


def _operator(call: Call) -> Operator:
    return Operator(call.service.desk, call.operator or "")
