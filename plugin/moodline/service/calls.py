"""Recorded calls, which become ordinary conversations."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, BinaryIO

from moodline import voice
from moodline.conversation import CUSTOMER
from moodline.decision import ALERT
from moodline.errors import ConflictError, MoodlineError
from moodline.logged import RECORDING, LoggedTurn
from moodline.masking import masked
from moodline.service.service import FieldError, Request, Service
from moodline.settings import CallSettings
from moodline.store.entries import Entry, SessionStart
from moodline.store.tables import digest, turns
from moodline.store.turns import find_turn

if TYPE_CHECKING:
    from moodline.voice import CallReader


def upload(request: Request) -> dict[str, Any]:
    """The same recording with the same options is stored once. With others, it replaces its earlier reading."""
    service, recording = request.service, _fingerprint(request.body)
    name = request.fields.get("conversation", f"call-{recording}")
    options: dict[str, Any] = {key: request.fields.get(key) for key in ("customer", "language")}
    options["speakers"] = int(request.fields["speakers"]) if "speakers" in request.fields else None
    reader = _reader(service.settings.calls)
    try:
        read = reader.read(request.body, **options)
    except MoodlineError as error:
        raise FieldError(f"The recording cannot be read: {error}", "body") from None
    prefix = f"{recording}-{digest(repr([options, service.settings.calls]))[:6]}"
    logged = list(_logged(service, read, prefix))
    with service.database.write(about=name) as connection:
        if not find_turn(connection, name, logged[0].id):
            connection.execute(
                turns.delete().where(turns.c.conversation == name, turns.c.id.startswith(f"{recording}-"))
            )
            service.desk.save(
                connection, [Entry(name, SessionStart(logged[0].time)), *(Entry(name, one) for one in logged)]
            )
    return {"conversation": name, **read.to_dict(), "turns": [turn.to_dict() for turn in logged]}


@cache
def _reader(settings: CallSettings) -> "CallReader":
    try:
        return voice.CallReader.load(settings.whisper, tone=settings.tone, head=settings.head)
    except MoodlineError as error:
        raise ConflictError(f"This service cannot read calls. {error}") from None


def _fingerprint(file: BinaryIO) -> str:
    hasher = hashlib.sha256()
    for block in iter(partial(file.read, 1 << 20), b""):
        hasher.update(block)
    file.seek(0)
    return hasher.hexdigest()[:16]


def _logged(service: Service, read: voice.Call, prefix: str) -> Iterator[LoggedTurn]:
    """The call is over, so of its decisions only an alert can still be carried out."""
    now, moods = time.time(), service.scorer.score_turns(read.conversation)
    heard = [
        LoggedTurn(
            turn.speaker,
            turn.text,
            id=f"{prefix}-{number}",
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
        idle = decision and (service.settings.shadow or decision.action != ALERT)
        yield masked(replace(turn, decision=replace(decision, recorded_only=True) if decision and idle else decision))
