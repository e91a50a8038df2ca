"""What a JSON Schema objects to, in words that name the key and the fix."""

import json
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

_TYPES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "empty",
}
_LIMITS = {
    "minimum": "be at least {}",
    "maximum": "be at most {}",
    "maxLength": "have at most {:,} characters",
    "maxItems": "have at most {:,} items",
    "maxProperties": "have at most {:,} keys",
}

Mistake = tuple[Sequence[Any], str]


def mistakes(validator: Any, fields: Any, whole: str) -> Iterator[Mistake]:
    """Each with the keys that lead to it. `whole` is what to call all of `fields`."""
    for error in validator.iter_errors(fields):
        yield from _explained(error, whole)


def _explained(error: Any, whole: str) -> Iterator[Mistake]:
    keys, wanted = list(error.absolute_path), error.validator_value
    name = next((f'"{key}"' for key in reversed(keys) if isinstance(key, str)), whole)
    name = f"each item of {name}" if keys and isinstance(keys[-1], int) else name
    examples = _either([json.dumps(one).replace('"', "") for one in error.schema.get("examples", [])])
    like = f", such as {examples}" if examples else ""
    if error.validator == "additionalProperties":
        valid = list(error.schema["properties"])
        for key in error.instance.keys() - valid:
            yield [*keys, key], f'there is no key "{key[:40]}". {_choices(key[:40], valid)}'
    elif error.validator == "enum":
        yield keys, f"{name} cannot be {json.dumps(error.instance)[:40]}. {_choices(str(error.instance)[:40], wanted)}"
    elif error.validator == "required":
        yield from (([*keys, key], f'"{key}" is missing. Add it.') for key in wanted if key not in error.instance)
    elif error.validator == "type":
        kinds = [wanted] if isinstance(wanted, str) else wanted
        yield keys, f"{name} must be {_either([_TYPES[kind] for kind in kinds])}{like}."
    elif error.validator in _LIMITS:
        yield keys, f"{name} must {_LIMITS[error.validator].format(wanted)}."
    elif error.validator == "pattern":
        yield keys, f"{name} must be written like {examples}."
    else:
        yield keys, f"{name} is empty. Give it a value{like}."


def _choices(given: str, valid: Sequence[str]) -> str:
    close = get_close_matches(given.lower(), valid, n=1) if len(valid) > 4 else []
    return f'Did you mean "{close[0]}"?' if close else f"Use {_either(valid)}."


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
