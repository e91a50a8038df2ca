"""The values of a JSON file, one at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import ijson

from moodline.errors import MoodlineError
from moodline.transcripts.source import LINE_ENDS, Source

MAX_DEPTH = 100
_TOO_DEEP = f"the JSON is nested too deeply. The limit is {MAX_DEPTH} levels."
_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# Data frames write NaN for an empty cell.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def json_values(source: Source) -> Iterator[tuple[str, Any]]:
    """Each with its place: the items of a list, or values that follow one another."""
    if next(source.ahead()).lstrip().startswith("["):
        return _streamed(source, in_list=True)
    line_end = next((piece for piece in source.ahead() if piece.endswith(LINE_ENDS)), "").strip()
    return _one_a_line(source) if line_end[-1:] in ("", "}") else _streamed(source, in_list=False)


def _one_a_line(source: Source) -> Iterator[tuple[str, Any]]:
    for line in source.filled_lines():
        try:
            value = _DECODER.decode(line.rstrip())
        except json.JSONDecodeError as error:
            raise MoodlineError(f"{source.place}, column {error.colno}: not valid JSON ({error.msg}).") from None
        except ValueError:
            raise MoodlineError(f"{source.place}: a number is too long. Put it in quotation marks.") from None
        except RecursionError:
            raise MoodlineError(f"{source.place}: {_TOO_DEEP}") from None
        if _is_too_deep(value):
            raise MoodlineError(f"{source.place}: {_TOO_DEEP}")
        yield source.place, value


def _is_too_deep(value: object) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        inside = (item for one in level for item in (one.values() if isinstance(one, dict) else one))
        if not (level := [item for item in inside if isinstance(item, (dict, list))]):
            return False
    return True


class _Bytes:
    """The source as the file that ijson reads. It gets no more than a line at once, so that an error has its line."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def read(self, size: int) -> bytes:
        return self._source.piece().encode() if size else b""


def _streamed(source: Source, *, in_list: bool) -> Iterator[tuple[str, Any]]:
    events = ijson.basic_parse(_Bytes(source), use_float=True, multiple_values=not in_list)
    values, number = ijson.items(ijson.parse(_shallow(events, source)), "item" if in_list else ""), 0
    try:
        for number, value in enumerate(values, 1):
            source.release()
            yield f"{source.name}, item {number}", value
    except ijson.JSONError as error:
        reason = re.split(r"\.?(?:\n|\\n)", str(error))[0].rpartition(": ")[2]  # the other lines quote the text
        raise MoodlineError(f"{source.place}, item {number + 1}: not valid JSON ({reason}).") from None
    except UnicodeDecodeError:
        raise MoodlineError(f"{source.place}: a \\u escape is half of a character. Remove it.") from None


def _shallow(events: Iterable[tuple[str, Any]], source: Source) -> Iterator[tuple[str, Any]]:
    """ijson's memory grows with the square of the depth, so it must be stopped on the way down."""
    depth = 0
    for event in events:
        depth += _STEPS.get(event[0], 0)
        if depth > MAX_DEPTH:
            raise MoodlineError(f"{source.place}: {_TOO_DEEP}")
        yield event
