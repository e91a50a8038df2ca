"""What an operator calls to sign in and to work on handoffs."""

from typing import Any

from moodline.handoff import presence
from moodline.handoff.operator import Operator
from moodline.handoff.queue import read_alerts, read_missed, read_queue
from moodline.handoff.records import CLOSED, RETURNED
from moodline.service.service import Request


def sign_in(request: Request) -> dict[str, Any]:
    token = request.service.access.sign_in(request.fields["name"], request.fields["key"])
    return {"name": presence.operator_name(request.fields["name"]), "token": token}


def heartbeat(request: Request) -> dict[str, Any]:
    _operator(request).beat(request.fields.get("queues"))
    return {"present_for": request.service.settings.handoff.heartbeat}


def leave(request: Request) -> dict[str, Any]:
    _operator(request).leave()
    return {}


def queue(request: Request) -> dict[str, Any]:
    settings = request.service.settings
    with request.service.database.read() as connection:
        return {
            "handoffs": [item.to_dict() for item in read_queue(connection, settings)],
            "missed": [item.to_dict() for item in read_missed(connection)],
            "alerts": [{"conversation": name, "turn": turn.to_dict()} for name, turn in read_alerts(connection)],
            "operators": presence.present(connection, settings.handoff.heartbeat),
            "handoffs_on": settings.has_operators,
        }


def take(request: Request) -> dict[str, Any]:
    return {"handoff": _operator(request).take(request.fields["conversation"]).to_dict()}


def reply(request: Request) -> dict[str, Any]:
    return {
        "id": _operator(request).reply(request.fields["conversation"], request.fields["text"], request.fields["id"])
    }


def give_back(request: Request) -> dict[str, Any]:
    return _end(request, RETURNED)


def close(request: Request) -> dict[str, Any]:
    return _end(request, CLOSED)


def _end(request: Request, outcome: str) -> dict[str, Any]:
    ended = _operator(request).end(request.fields["conversation"], outcome)
    return {"handoff": ended.to_dict() if ended else None}


def _operator(request: Request) -> Operator:
    return Operator(request.service.desk, request.operator or "")
