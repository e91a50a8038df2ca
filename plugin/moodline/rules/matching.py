"""Whether a value is one that a rule asks for."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

Matcher = Callable[[Any], bool]

_BOUNDS = {"at_least": operator.ge, "at_most": operator.le, "above": operator.gt, "below": operator.lt}


def matcher(wanted: Any) -> Matcher:
    """`wanted` is a value, bounds, None for empty, or a list of these. A list matches if any of its items does."""
    tests = _tests(wanted)

    def matches(value: Any) -> bool:
        if isinstance(value, list) and value:
            return any(map(matches, value))
        return any(test(value) for test in tests)

    return matches


def _tests(wanted: Any) -> list[Matcher]:
    if isinstance(wanted, list):
        return [test for one in wanted for test in _tests(one)]
    if wanted is None:
        return [lambda value: value in ("", [])]
    if isinstance(wanted, Mapping):
        return [partial(_is_within, [(_BOUNDS[bound], limit) for bound, limit in wanted.items()])]
    spelling = str(wanted).casefold()
    return [lambda value: value == wanted or str(value).casefold() == spelling]


def _is_within(bounds: list[tuple[Callable[[float, float], bool], float]], value: Any) -> bool:
    try:
        return all(holds(float(value), limit) for holds, limit in bounds)
    except (TypeError, ValueError, OverflowError):  # slots often hold numbers as text, or hold none
        return False
