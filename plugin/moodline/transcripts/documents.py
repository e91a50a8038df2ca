"""The shapes that conversations take in JSON Lines and JSON."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from moodline.errors import MoodlineError
from moodline.transcripts.columns import column_names
from moodline.transcripts.jsonvalues import json_values
from moodline.transcripts.record import Record, Row
from moodline.transcripts.rows import group_rows
from moodline.transcripts.source import Source
from moodline.transcripts.trackers import sessions

_EXPECTED = 'expected a conversation with "turns", a turn with "text", or a Rasa tracker with "events".'


def read_json(source: Source) -> Iterator[Record]:
    values = json_values(source)
    for place, value in values:
        if _is_flat(value) and "text" in column_names(tuple(value)):
            yield from group_rows(_rows(chain([(place, value)], values)))
        else:
            yield from (Record.of(fields, place) for fields in _conversations(value, place))


def _is_flat(value: object) -> bool:
    return isinstance(value, dict) and "turns" not in value and "events" not in value


def _renamed(fields: dict[str, Any]) -> dict[str, Any]:
    return dict(zip(column_names(tuple(fields)), fields.values(), strict=True))


def _rows(values: Iterable[tuple[str, Any]]) -> Iterator[Row]:
    for place, value in values:
        if not _is_flat(value):
            raise MoodlineError(f'{place}: expected a turn with "text", like the ones before it.')
        yield place, _renamed(value)


def _conversations(value: object, place: str) -> Iterable[dict[str, Any]]:
    if isinstance(value, list):
        return [{"turns": _turns(value)}]
    if isinstance(value, dict) and "turns" in value:
        return [{**value, "turns": _turns(value["turns"])}]
    if isinstance(value, dict) and isinstance(value.get("events"), list):
        return sessions(value)
    raise MoodlineError(f"{place}: {_EXPECTED}")


def _turns(given: Any) -> Any:
    """Where no turn has a "text", its fields may go by the other names that a table's columns have."""
    if isinstance(given, list) and all(isinstance(turn, dict) and "text" not in turn for turn in given):
        return list(map(_renamed, given))
    return given
