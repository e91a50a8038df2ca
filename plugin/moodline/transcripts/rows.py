"""Gather rows, one message each, into conversations."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.transcripts.exported import exported_corrections, is_exported_correction
from moodline.transcripts.gathering import gathered
from moodline.transcripts.order import runs_backwards
from moodline.transcripts.record import Record, Row

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")


def group_rows(rows: Iterator[Row]) -> Iterator[Record]:
    """Without a conversation column, rows with a speaker are one conversation, and others are lone messages."""
    if (first := next(rows, None)) is None:
        return
    rows, columns = chain([first], rows), first[1]
    if is_exported_correction(columns):
        yield from exported_corrections(rows)
    elif "conversation" in columns or "speaker" in columns:
        keyed = ((_key(place, row, named="conversation" in columns), (place, row)) for place, row in rows)
        yield from (_conversation(key, own) for key, own in gathered(keyed))
    else:
        yield from (Record.of({"turns": [{"speaker": CUSTOMER, **row}]}, place) for place, row in rows)


def _key(place: str, row: dict[str, Any], *, named: bool) -> str:
    key = "" if row.get("conversation") is None else str(row["conversation"]).strip()
    if bool(key) != named:
        raise MoodlineError(f'{place}: "conversation" is empty{"" if named else " above"}. Fill it in on every row.')
    if _ROUNDED.fullmatch(key):
        raise MoodlineError(
            f'{place}: a spreadsheet has rounded "conversation" to {key}, so conversations may have run together. '
            "Format that column as text before the ids go in."
        )
    return key


def _conversation(key: str, rows: list[Row]) -> Record:
    places = [f"{place} (conversation {key[:60]})" if key else place for place, _ in rows]
    turns = [row for _, row in rows]
    for place, turn in zip(places, turns, strict=True):
        if len(turns) > 1 and turn.get("speaker") in (None, ""):
            raise MoodlineError(f'{place}: the row has no "speaker". Give each row one: customer or agent.')
    if column := runs_backwards(turns):
        raise MoodlineError(f'{places[0]}: by "{column}", the newest message comes first. Sort the oldest first.')
    return Record.of({"id": key, "turns": turns} if key else {"turns": turns}, places[0], places)
