"""Recorded calls, which become ordinary conversations."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from moodline import voice
from moodline.conversation import CUSTOMER
from moodline.decision import ALERT, Decision
from moodline.errors import ConflictError, MoodlineError
from moodline.hashes import stream_sha256
from moodline.logged import RECORDING, LoggedTurn
from moodline.masking import masked
from moodline.service.service import FieldError, Request, Service
from moodline.settings import CallSettings, Settings
from moodline.store.database import Connection
from moodline.store.entries import Entry, SessionStart
from moodline.store.tables import digest, turns

if TYPE_CHECKING:
    from moodline.voice import CallReader


def upload(request: Request) -> dict[str, Any]:
    """The same recording with the same options is read once. With others, it replaces its earlier reading."""
    service, recording = request.service, stream_sha256(request.body)[:16]
    request.body.seek(0)
    name = request.fields.get("conversation", f"call-{recording}")
    options: dict[str, Any] = {key: request.fields.get(key) for key in ("customer", "language")}
    options["speakers"] = int(request.fields["speakers"]) if "speakers" in request.fields else None
    reading = f"{recording}-{digest(repr([options, service.settings.calls]))[:6]}"
    with service.database.read() as connection:
        if stored := _stored(connection, name, reading):
            return {"conversation": name, "is_new": False, "turns": [turn.to_dict() for turn in stored]}
    reader = _reader(service.settings.calls)
    try:
        read = reader.read(request.body, **options)
    except MoodlineError as error:
        raise FieldError(f"The recording cannot be read: {error}", "body") from None
    logged = list(_logged(service, read, reading))
    with service.database.write(about=name) as connection:
        if is_new := not _stored(connection, name, reading):  # another replica may have read it meanwhile
            connection.execute(turns.delete().where(_under(name, recording)))
            start = Entry(name, SessionStart(logged[0].time))
            service.desk.save(connection, [start, *(Entry(name, turn) for turn in logged)])
    return {"conversation": name, "is_new": is_new, **read.to_dict(), "turns": [turn.to_dict() for turn in logged]}


def _under(conversation: str, prefix: str) -> Any:
    """A turn's id is made of the recording's hash, the options' hash and the turn's number."""
    return (turns.c.conversation == conversation) & turns.c.id.startswith(f"{prefix}-")


def _stored(connection: Connection, conversation: str, reading: str) -> list[LoggedTurn]:
    query = turns.select().where(_under(conversation, reading)).order_by(turns.c.seq)
    return [LoggedTurn.from_dict(row) for row in connection.execute(query).mappings()]


@cache
def _reader(settings: CallSettings) -> "CallReader":
    try:
        return voice.CallReader.load(settings.whisper, tone=settings.tone, head=settings.head)
    except MoodlineError as error:
        raise ConflictError(f"This service cannot read calls. {error}") from None


def _logged(service: Service, read: voice.Call, reading: str) -> Iterator[LoggedTurn]:
    now, moods = time.time(), service.scorer.score_turns(read.conversation)
    heard = [
        LoggedTurn(
            turn.speaker,
            turn.text,
            id=f"{reading}-{number}",
            time=now,
            source=RECORDING,
            channel=RECORDING,
            start=turn.start,
            tone=turn.tone,
            mood=mood if turn.speaker == CUSTOMER else None,
        )
        for number, (turn, mood) in enumerate(zip(read.turns, moods, strict=True))
    ]
    for turn, decision in zip(heard, service.settings.rules.replay(heard), strict=True):
        yield masked(replace(turn, decision=_in_force(service.settings, decision)) if decision else turn)


def _in_force(settings: Settings, decision: Decision) -> Decision:
    """The call is over, so for all but an alert it is as in shadow mode."""
    applied = settings if decision.action == ALERT else replace(settings, shadow=True)
    return applied.in_force(decision, can_run_actions=False)
