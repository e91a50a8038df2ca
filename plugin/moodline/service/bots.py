"""What a bot calls while it talks to a customer."""

import time
from collections.abc import Sequence
from typing import Any

from moodline.conversation import CUSTOMER
from moodline.handoff.deliveries import mark_sent, unsent
from moodline.handoff.records import Delivery
from moodline.lines import Line
from moodline.service.running import SOURCE, Running
from moodline.service.service import Request


def add_turns(request: Request) -> dict[str, Any]:
    name = request.fields["conversation"]
    running = Running(request.service, name, new_session=request.fields.get("new_session", False))
    added = [running.add(fields) for fields in request.fields["turns"]]
    last = next((turn.to_dict() for turn, _ in reversed(added) if turn.speaker == CUSTOMER), {})
    standing = request.service.desk.standing(name)
    return {
        "mood": last.get("mood"),
        "decision": last.get("decision"),
        "owner": "waiting" if standing.is_waiting else "operator" if standing.handoff else "bot",
        "answer": bool(last) and not (standing.handoff or last.get("held")),
        "say": [{"line": line.response, "text": line.text} for _, line in added if line],
        "deliveries": _worded(request, standing.unsent),
    }


def list_deliveries(request: Request) -> dict[str, Any]:
    desk, name = request.service.desk, request.fields.get("conversation")
    return {"deliveries": _worded(request, desk.standing(name).unsent if name else desk.fresh_unsent(SOURCE))}


def confirm_deliveries(request: Request) -> dict[str, Any]:
    name = request.fields["conversation"]
    running = Running(request.service, name)
    with request.service.database.write(about=name) as connection:
        sent = [one for one in unsent(connection, name) if one.source == SOURCE and one.id in request.fields["ids"]]
        for delivery in sent:
            if delivery.line:
                running.say(connection, Line(delivery.line), delivery.id, delivery.stored_time(time.time()))
        mark_sent(connection, name, [delivery.id for delivery in sent])
    return {"confirmed": len(sent)}


def _worded(request: Request, deliveries: Sequence[Delivery]) -> list[dict[str, Any]]:
    return [
        {
            "conversation": one.conversation,
            "id": one.id,
            "line": one.line,
            "text": Running(request.service, one.conversation).words(Line(one.line)) if one.line else one.text,
        }
        for one in deliveries
        if one.source == SOURCE
    ]
