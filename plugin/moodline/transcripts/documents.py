"""JSON Lines and JSON."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TextIO

import ijson

from moodline.errors import MoodlineError
from moodline.transcripts.record import Record
from moodline.transcripts.rows import Row, column_names, group_rows
from moodline.transcripts.trackers import sessions

_EXPECTED = 'expected a conversation with "turns", a turn with "text", or a Rasa tracker with "events".'


def read_json(start: str, stream: TextIO, name: str) -> Iterator[Record]:
    """`start` is what was already taken from the stream, up to its first visible character."""
    values = _array_items(start, stream, name) if start[-1] == "[" else _objects(start, stream, name)
    for place, value in values:
        if _is_row(value):
            yield from group_rows(_rows(chain([(place, value)], values)))
        else:
            yield from _records(value, place)


def _is_row(value: object) -> bool:
    return isinstance(value, dict) and not {"turns", "events"} & set(value) and "text" in column_names(value)


def _rows(values: Iterable[tuple[str, Any]]) -> Iterator[Row]:
    for place, value in values:
        if not isinstance(value, dict) or "turns" in value or "events" in value:
            raise MoodlineError(f'{place}: expected a turn with "text", like the ones before it.')
        yield place, dict(zip(column_names(value), value.values(), strict=True))


def _records(value: object, place: str) -> Iterator[Record]:
    if isinstance(value, list):
        yield Record.of({"turns": value}, place)
    elif isinstance(value, dict) and "turns" in value:
        yield Record.of(value, place)
    elif isinstance(value, dict) and isinstance(value.get("events"), list):
        yield from (Record.of(fields, place) for fields in sessions(value))
    else:
        raise MoodlineError(f"{place}: {_EXPECTED}")


def _objects(start: str, stream: TextIO, name: str) -> Iterator[tuple[str, Any]]:
    """One value a line, or a single value that spans lines."""
    first_number = start.count("\n") + 1
    for number, line in enumerate(chain([start[-1] + stream.readline()], stream), first_number):
        if not line.strip():
            continue
        if number == first_number and not line.rstrip().endswith("}"):
            line += stream.read()
        try:
            value = json.loads(line.rstrip())
        except json.JSONDecodeError as error:
            place = f"{name}, line {number + error.lineno - 1}, column {error.colno}"
            raise MoodlineError(f"{place}: not valid JSON ({error.msg}).") from None
        except (RecursionError, ValueError):
            raise MoodlineError(
                f"{name}, line {number}: the JSON is nested too deeply, or a number is too long."
            ) from None
        yield f"{name}, line {number}", value


class _Bytes:
    """The rest of a text stream as the bytes that ijson reads."""

    def __init__(self, start: str, stream: TextIO) -> None:
        self._start, self._stream = start, stream

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        start, self._start = self._start, ""
        return (start or self._stream.read(size // 4)).encode()


def _array_items(start: str, stream: TextIO, name: str) -> Iterator[tuple[str, Any]]:
    number = 0
    try:
        for number, value in enumerate(ijson.items(_Bytes(start, stream), "item", use_float=True), 1):
            yield f"{name}, item {number}", value
    except ijson.JSONError as error:
        reason = str(error).splitlines()[0].strip(" .")  # the other lines quote the text
        raise MoodlineError(f"{name}, item {number + 1}: not valid JSON ({reason}).") from None
