"""Check moodline.yml against its schema, and say where each mistake is and how to mend it."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from typing import Any

from moodline.decision import ALERT, HANDOFF
from moodline.errors import MoodlineError
from moodline.yamlfiles import line_of

SCHEMA = Path(__file__).with_name("moodline.schema.json")
MAX_VALUES = 10_000
MAX_DEPTH = 24
_MOST_SHOWN = 10
_TYPES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "empty",
}

Mistake = tuple[Sequence[Any], str]


def checked(document: Any, path: Path) -> dict[str, Any]:
    """The document as plain values. A section with nothing under it counts as left out."""
    from jsonschema import Draft7Validator

    fields = {} if document is None else plain(document, path)
    if isinstance(fields, dict):
        fields = {key: value for key, value in fields.items() if value is not None}
    errors = Draft7Validator(json.loads(SCHEMA.read_text("utf-8"))).iter_errors(fields)
    mistakes = [mistake for error in errors for mistake in _explained(error)] or list(_senseless(fields))
    placed = sorted({(line_of(document, keys), _subject(fields, keys) + text) for keys, text in mistakes})
    if placed:
        raise MoodlineError("\n".join(f"{path}, line {line}: {text}" for line, text in placed[:_MOST_SHOWN]))
    return dict(fields)


def plain(document: Any, path: Path) -> Any:
    """JSON values. The limits stop aliases that multiply, or that contain themselves."""
    counter = count()

    def convert(value: Any, depth: int) -> Any:
        if next(counter) > MAX_VALUES or depth > MAX_DEPTH:
            raise MoodlineError(f"{path} has more than {MAX_VALUES:,} values, or more than {MAX_DEPTH} levels.")
        if isinstance(value, Mapping):
            return {str(key): convert(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [convert(item, depth + 1) for item in value]
        if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return json.loads(json.dumps(value))
        return str(value)

    return convert(document, 0)


def _subject(fields: Any, keys: Sequence[Any]) -> str:
    if len(keys) < 2 or keys[0] != "rules":
        return ""
    rule = fields["rules"][keys[1]]
    return f'rule "{rule["name"]}": ' if isinstance(rule, dict) and rule.get("name") else f"rule {keys[1] + 1}: "


def _explained(error: Any) -> Iterator[Mistake]:
    keys, wanted = list(error.absolute_path), error.validator_value
    name = next((f'"{key}"' for key in reversed(keys) if isinstance(key, str)), "the file")
    name = f"each item of {name}" if keys and isinstance(keys[-1], int) else name
    examples = _either([json.dumps(one).replace('"', "") for one in error.schema.get("examples", [])])
    like = f", such as {examples}" if examples else ""
    if error.validator == "additionalProperties":
        valid = list(error.schema["properties"])
        for key in error.instance.keys() - valid:
            yield [*keys, key], f'there is no key "{key}". {_choices(key, valid)}'
    elif error.validator == "enum":
        yield keys, f"{name} cannot be {json.dumps(error.instance)[:40]}. {_choices(str(error.instance), wanted)}"
    elif error.validator == "required":
        yield from ((keys, f'"{key}" is missing. Add it.') for key in wanted if key not in error.instance)
    elif error.validator == "type":
        kinds = [wanted] if isinstance(wanted, str) else wanted
        yield keys, f"{name} must be {_either([_TYPES[kind] for kind in kinds])}{like}."
    elif error.validator in ("minimum", "maximum"):
        yield keys, f"{name} must be {'at least' if error.validator == 'minimum' else 'at most'} {wanted}."
    elif error.validator == "maxLength":
        yield keys, f"{name} must have at most {wanted} characters."
    elif error.validator == "pattern":
        yield keys, f"{name} must be written like {examples}."
    else:
        yield keys, f"{name} is empty. Give it a value{like}."


def _choices(given: str, valid: Sequence[str]) -> str:
    close = get_close_matches(given.lower(), valid, n=1) if len(valid) > 4 else []
    return f'Did you mean "{close[0]}"?' if close else f"Use {_either(valid)}."


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _senseless(fields: dict[str, Any]) -> Iterator[Mistake]:
    """Mistakes that a schema cannot state."""
    names = set()
    for number, rule in enumerate(fields.get("rules", [])):
        if rule["name"] in names:
            yield ["rules", number, "name"], "an earlier rule has this name. Rename one of them."
        names.add(rule["name"])
        for key in {"queue", "priority"} & rule.keys() if rule["action"] != HANDOFF else ():
            yield ["rules", number, key], f'only a handoff has a "{key}". Remove it.'
        if rule["action"] == ALERT and "response" in rule:
            yield ["rules", number, "response"], 'an alert says nothing to the customer. Remove "response".'
        yield from _senseless_windows(rule["when"], ["rules", number, "when"], inside=False)


def _senseless_windows(condition: dict[str, Any], keys: list[Any], *, inside: bool) -> Iterator[Mistake]:
    for key, given in condition.items():
        if key in ("streak", "window"):
            if inside:
                yield [*keys, key], f'a {key} cannot be inside a streak or window. Put them side by side under "all".'
            if given.get("times", 0) > given["turns"]:
                yield [*keys, key, "times"], '"times" is more than "turns", so this never holds. Lower it.'
            yield from _senseless_windows(given["of"], [*keys, key, "of"], inside=True)
        elif key == "not":
            yield from _senseless_windows(given, [*keys, key], inside=inside)
        elif key in ("all", "any"):
            for number, part in enumerate(given):
                yield from _senseless_windows(part, [*keys, key, number], inside=inside)
