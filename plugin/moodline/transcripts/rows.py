"""Gather rows, one message each, into conversations."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.mood import DIMENSIONS
from moodline.transcripts.record import Record

Row = tuple[str, dict[str, Any]]

# Each column's spellings, best first.
_COLUMNS = {
    "conversation": [
        *["conversation", "conversationid", "convid", "chatid", "chat", "dialogueid", "dialogid", "dialogue"],
        *["sessionid", "threadid", "ticketid", "senderid"],
    ],
    "speaker": ["speaker", "role", "sender", "from"],
    "text": ["text", "message", "utterance", "content"],
    **{name: [name] for name in ["author", "sentiment", "label", "emotion", "signals", *DIMENSIONS]},
    **{name: [name] for name in ["intent", "channel", "fallback", "held", "tone"]},
}


def column_names(header: Iterable[str]) -> list[str]:
    """The header, with Moodline's name for each column that it knows by some spelling."""
    names = list(header)
    spelled = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    for column, spellings in _COLUMNS.items():
        if column not in names and (found := next((s for s in spellings if s in spelled), None)):
            names[spelled.index(found)] = column
    return names


def group_rows(rows: Iterator[Row]) -> Iterator[Record]:
    """Without a conversation column, rows with a speaker are one conversation, and others are lone messages."""
    if (first := next(rows, None)) is None:
        return
    rows = chain([first], rows)
    if "conversation" in first[1]:
        yield from _by_conversation(rows)
    elif "speaker" in first[1]:
        yield Record.of({"turns": [row for _, row in rows]}, first[0])
    else:
        yield from (Record.of({"turns": [{"speaker": CUSTOMER, **row}]}, place) for place, row in rows)


def _by_conversation(rows: Iterable[Row]) -> Iterator[Record]:
    """Rows of several conversations may be interleaved, so they wait on disk until all have been seen."""
    offsets: dict[str, list[int]] = {}
    with tempfile.TemporaryFile() as spool:
        for place, row in rows:
            key = "" if row.get("conversation") is None else str(row["conversation"]).strip()
            if not key:
                raise MoodlineError(f'{place}: "conversation" is empty. Fill it in on every row.')
            offsets.setdefault(key, []).append(spool.tell())
            spool.write(json.dumps([place, row]).encode() + b"\n")
        for key, starts in offsets.items():
            places, turns = [], []
            for start in starts:
                spool.seek(start)
                place, row = json.loads(spool.readline())
                places.append(place)
                turns.append(row)
            yield Record.of({"id": key, "turns": turns}, f"{places[0]} (conversation {key})")
