"""The operations of openapi.yml, each with its handler, its callers and its validator."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

from jsonschema import Draft202012Validator

from moodline.errors import MoodlineError
from moodline.mistakes import mistakes
from moodline.service.service import FieldError, Request
from moodline.yamlfiles import parse_yaml, read_text

_FILE = Path(__file__).with_name("openapi.yml")
DESCRIPTION: dict[str, Any] = json.loads(json.dumps(parse_yaml(read_text(_FILE), _FILE)))


class NotJsonError(MoodlineError):
    """The body cannot be parsed."""


@dataclass(frozen=True, slots=True)
class Operation:
    """`work` names the threads that it runs on, so that a slow database does not hold up scoring."""

    name: str
    path: str
    method: str
    roles: set[str]
    work: str
    handler: Callable[[Request], Any]
    validator: Any
    has_body: bool
    takes_file: bool
    status: int

    def fields(self, body: BinaryIO, query: Mapping[str, str]) -> dict[str, Any]:
        fields = _parsed(body.read()) if self.has_body else dict(query)
        for keys, text in mistakes(self.validator, fields, "the body"):
            place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
            raise FieldError(text, place.removeprefix(".") or "body")
        checked: dict[str, Any] = fields
        return checked


def operations() -> Iterator[Operation]:
    for path, methods in DESCRIPTION["paths"].items():
        for method, described in methods.items():
            module, function = described["operationId"].split(".")
            body = described.get("requestBody", {}).get("content", {}).get("application/json")
            yield Operation(
                described["operationId"],
                path,
                method.upper(),
                {role for scheme in described["security"] for role in scheme},
                described.get("x-work", "store"),
                getattr(import_module(f"moodline.service.{module}"), function),
                Draft202012Validator(_inlined(body["schema"] if body else _query_schema(described))),
                body is not None,
                "requestBody" in described and body is None,
                int(next(iter(described["responses"]))),
            )


def _query_schema(described: dict[str, Any]) -> dict[str, Any]:
    parameters = described.get("parameters", [])
    return {
        "required": [parameter["name"] for parameter in parameters if parameter.get("required")],
        "properties": {parameter["name"]: parameter["schema"] for parameter in parameters},
    }


def _inlined(schema: Any) -> Any:
    """Following a reference on every request would cost more than the rest of the check."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(DESCRIPTION["components"]["schemas"][schema["$ref"].rsplit("/", 1)[1]])
    return {key: _inlined(value) for key, value in schema.items()}


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body or b"{}", parse_constant=_finite, parse_float=_finite)
    except json.JSONDecodeError as error:
        raise NotJsonError(f"The body is not valid JSON: {error.msg}, at character {error.pos + 1}.") from None
    except (ValueError, RecursionError):
        raise NotJsonError("The body is not UTF-8, is nested too deeply, or has a number out of range.") from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number
