"""Reviewing turns and corrections, retraining, and versions."""

from typing import Any

from moodline.learning.rehearsal import MIN_LESSONS
from moodline.service.service import Call
from moodline.store import corrections
from moodline.store.turns import session_turns
from moodline.versions.candidates import worth_reviewing
from moodline.versions.runs import last_run

OFFERED = 30
CONTEXT = 4
LISTED = 200


def review(call: Call) -> dict[str, Any]:
    with call.service.database.read() as connection:
        offered = [
            (name, session_turns(connection, name, CONTEXT + 1, turn))
            for name, turn in worth_reviewing(connection, OFFERED)
        ]
    return {"review": [{"conversation": name, "turns": [turn.to_dict() for turn in turns]} for name, turns in offered]}


def retrain(call: Call) -> dict[str, Any]:
    return {"run": call.service.launcher.start()}


def status(call: Call) -> dict[str, Any]:
    run = last_run(call.service.database)
    with call.service.shelf.read() as catalogue:
        active = catalogue.active().name
    with call.service.database.read() as connection:
        counts = corrections.count_by_state(connection)
    return {
        "run": run,
        "active": active,
        "corrections": counts,
        "needed": MIN_LESSONS,
        "every": call.service.settings.learning.every,
    }


def pending(call: Call) -> dict[str, Any]:
    run = last_run(call.service.database)
    with call.service.database.read() as connection:
        return {"corrections": corrections.list_pending(connection, (run and run["doubted"]) or [], LISTED)}


def withdraw(call: Call) -> dict[str, Any]:
    with call.service.database.write() as connection:
        return {"withdrawn": corrections.withdraw(connection, [int(number) for number in call.fields["numbers"]])}


def versions(call: Call) -> dict[str, Any]:
    with call.service.shelf.read() as catalogue:
        active = catalogue.active()
        listed = [{**one.to_dict(), "active": one == active, "usable": catalogue.fits(one)} for one in catalogue.all()]
    return {"versions": listed[::-1]}


def activate(call: Call) -> dict[str, Any]:
    with call.service.shelf.write() as catalogue:
        return {"active": catalogue.roll_back(call.fields["version"]).name}
