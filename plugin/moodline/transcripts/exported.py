"""The corrections that `moodline export` writes: a row each, with the turns before it in one cell."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.transcripts.record import Record, Row

# The field of such a conversation that names the stored turn.
CORRECTS = "corrects"
_OUT_OF_FORCE = ("replaced", "withdrawn")


def is_exported_correction(row: Mapping[str, Any]) -> bool:
    return row.keys() >= {"conversation", "turn", "sentiment", "state", "history"}


def exported_corrections(rows: Iterable[Row]) -> Iterator[Record]:
    for place, row in rows:
        if row.get("state") not in _OUT_OF_FORCE:
            earlier, last = _history(row.pop("history", None), place)
            # A cell loses the space around it, so the history's text stands unless the cell was edited.
            text = last["text"] if str(last["text"]).strip() == row.get("text") else row.get("text")
            turns = [*earlier, {**last, **row, "speaker": CUSTOMER, "text": text}]
            yield Record.of({"id": row.get("conversation"), CORRECTS: row.get("turn"), "turns": turns}, place)


def _history(cell: Any, place: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    try:
        *earlier, last = ({name: turn[name] for name in ("speaker", "text", "author")} for turn in json.loads(cell))
        return earlier, last
    except (ValueError, TypeError, KeyError, RecursionError):
        raise MoodlineError(
            f'{place}: "history" is not as it was exported. A spreadsheet may have cut it short; remove the row.'
        ) from None
