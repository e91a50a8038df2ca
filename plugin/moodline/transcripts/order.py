"""Notice a conversation that was exported with its newest message first."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from moodline.transcripts.columns import TIMES, spelled

_CLOCK = re.compile(r"(.*?)(\d?\d):(\d\d)(?::(\d\d))?(?:[.,]\d+)?\s*(?:([ap])\.?m\.?)?(.*)", re.IGNORECASE)
_SECONDS = re.compile(r"\d{10,13}(?:\.\d+)?")
# One step back may be a clock that was put right.
_ENOUGH_STEPS = 2


def runs_backwards(turns: Sequence[Mapping[str, Any]]) -> str | None:
    """The column whose times only go back.

    Only times of one day are compared, so it does not matter whether 01/02 is in January or in February.
    """
    for column in [name for name in turns[0] if spelled(name) in TIMES] if len(turns) > _ENOUGH_STEPS else []:
        steps = 0
        for first, second in pairwise(_moment(turn.get(column)) for turn in turns):
            if first and second and first[0] == second[0]:
                if second[1] > first[1]:
                    return None
                steps += second[1] < first[1]
        if steps >= _ENOUGH_STEPS:
            return column
    return None


def _moment(value: object) -> tuple[str, float] | None:
    """The day and the time zone as they are written, and the seconds into that day."""
    written = str(value)[:60]
    if _SECONDS.fullmatch(written):
        return "", float(written)
    if not (found := _CLOCK.fullmatch(written)):
        return None
    day, hours, minutes, seconds, half, zone = found.groups()
    hour = int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)
    return day.strip() + zone.strip(), 3600 * hour + 60 * int(minutes) + int(seconds or 0)
