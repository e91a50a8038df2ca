"""Reviewing turns and corrections, retraining, and versions."""

from typing import Any

from moodline.learning.rehearsal import MIN_LESSONS
from moodline.service.service import Request
from moodline.store import corrections
from moodline.store.turns import session_turns
from moodline.versions.candidates import worth_reviewing
from moodline.versions.runs import doubted_corrections, last_run

OFFERED = 30
CONTEXT = 4
LISTED = 200


def review(request: Request) -> dict[str, Any]:
    with request.service.database.read() as connection:
        offered = [
            (name, session_turns(connection, name, CONTEXT + 1, turn))
            for name, turn in worth_reviewing(connection, OFFERED)
        ]
    return {"review": [{"conversation": name, "turns": [turn.to_dict() for turn in turns]} for name, turns in offered]}


def retrain(request: Request) -> dict[str, Any]:
    return {"run": request.service.launcher.start()}


def status(request: Request) -> dict[str, Any]:
    run = last_run(request.service.database)
    with request.service.shelf.read() as catalogue:
        active = catalogue.active().name
    with request.service.database.read() as connection:
        counts = corrections.count_by_state(connection)
    return {
        "run": run,
        "active": active,
        "corrections": counts,
        "needed": MIN_LESSONS,
        "every": request.service.settings.learning.every,
    }


def pending(request: Request) -> dict[str, Any]:
    slips = doubted_corrections(request.service.database)
    with request.service.database.read() as connection:
        return {"corrections": corrections.list_pending(connection, slips, LISTED)}


def withdraw(request: Request) -> dict[str, Any]:
    with request.service.database.write() as connection:
        return {"withdrawn": corrections.withdraw(connection, [int(number) for number in request.fields["numbers"]])}


def versions(request: Request) -> dict[str, Any]:
    with request.service.shelf.read() as catalogue:
        active = catalogue.active()
        listed = [{**one.to_dict(), "active": one == active, "usable": catalogue.fits(one)} for one in catalogue.all()]
    return {"versions": listed[::-1]}


def activate(request: Request) -> dict[str, Any]:
    with request.service.shelf.write() as catalogue:
        return {"active": catalogue.roll_back(request.fields["version"]).name}
