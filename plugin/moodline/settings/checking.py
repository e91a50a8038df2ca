"""Check moodline.yml against its schema, and say where each mistake is and how to mend it."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from moodline.decision import ALERT, HANDOFF
from moodline.errors import MoodlineError
from moodline.mistakes import Mistake, mistakes
from moodline.yamlfiles import line_of

SCHEMA = Path(__file__).with_name("moodline.schema.json")
MAX_VALUES = 10_000
MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 24
_MOST_SHOWN = 10
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def checked(document: Any, path: Path) -> dict[str, Any]:
    """The document as plain values. A section with nothing under it counts as left out."""
    from jsonschema import Draft7Validator

    fields = {} if document is None else plain(document, path)
    if isinstance(fields, dict):
        fields = {key: value for key, value in fields.items() if value is not None}
    validator = Draft7Validator(json.loads(SCHEMA.read_text("utf-8")))
    found = list(_expand_variables(fields)) or list(mistakes(validator, fields, "the file")) or list(_senseless(fields))
    placed = sorted({(line_of(document, keys), _subject(fields, keys) + text) for keys, text in found})
    if placed:
        raise MoodlineError("\n".join(f"{path}, line {line}: {text}" for line, text in placed[:_MOST_SHOWN]))
    return dict(fields)


def plain(document: Any, path: Path) -> Any:
    """JSON values. The limits stop aliases that multiply, or that contain themselves."""
    values = characters = 0

    def convert(value: Any, depth: int) -> Any:
        nonlocal values, characters
        values, characters = values + 1, characters + (len(value) if isinstance(value, (str, bytes)) else 0)
        if values > MAX_VALUES or depth > MAX_DEPTH or characters > MAX_CHARACTERS:
            raise MoodlineError(
                f"{path} has more than {MAX_VALUES:,} values, {MAX_CHARACTERS:,} characters or {MAX_DEPTH} levels, "
                "with each alias written out."
            )
        if isinstance(value, Mapping):
            return {str(key): convert(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [convert(item, depth + 1) for item in value]
        if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return json.loads(json.dumps(value))
        return str(value)

    return convert(document, 0)


def _expand_variables(fields: Any) -> Iterator[Mistake]:
    """Addresses may hold passwords, so they can come from ${VARIABLES}, as in Rasa's own files."""
    for section, key in ("handoff", "webhook"), ("store", "url"):
        part = fields.get(section) if isinstance(fields, dict) else None
        if isinstance(part, dict) and isinstance(part.get(key), str):
            for name in set(_VARIABLE.findall(part[key])) - os.environ.keys():
                yield [section, key], f"the environment variable {name} is not set. Set it."
            part[key] = _VARIABLE.sub(lambda found: os.environ.get(found[1], ""), part[key])


def _subject(fields: Any, keys: Sequence[Any]) -> str:
    if len(keys) < 2 or keys[0] != "rules":
        return ""
    rule = fields["rules"][keys[1]]
    return f'rule "{rule["name"]}": ' if isinstance(rule, dict) and rule.get("name") else f"rule {keys[1] + 1}: "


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
