"""The checks that a candidate must pass, and their limits. All figures are in percent."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from moodline.learning.rehearsal.verdict import Check
from moodline.mood import SIGNALS

MISLABELLED = "mislabelled corrections"
HELD_OUT = "held-out corrections right"
_MOST_MISLABELLED = 20.0
_STANDARD_ERRORS = 2
# How far a figure may move the wrong way from the previous version's. The set has few turns with each signal.
_SLIPS = {
    "sentiment F1": -2.0,
    "five-level F1": -3.0,
    "calibration error": 2.0,
    "emotion F1": -3.0,
    "valence correlation": -2.0,
    **{f"{signal} F1": -6.0 for signal in SIGNALS},
    "forecast error": 1.0,
}
# And how many such slips it may be from the origin's, however many versions lie between.
_DRIFT = 1.5


def noise_check(doubts: NDArray[np.float32]) -> Check:
    return _check(MISLABELLED, None, 100 * float(doubts.mean()), _MOST_MISLABELLED, floor=False)


def held_out_check(before: NDArray[np.bool_], after: NDArray[np.bool_]) -> Check:
    """No worse, beyond what chance does to so few: a sign test on the corrections that only one of the two gets."""
    chance = _STANDARD_ERRORS * math.sqrt((before != after).sum()) / len(before)
    return _check(HELD_OUT, 100 * before.mean(), 100 * after.mean(), 100 * max(before.mean() - chance, 0), floor=True)


def regression_checks(
    origin: Mapping[str, float], previous: Mapping[str, float], candidate: Mapping[str, float]
) -> Iterator[Check]:
    for name, after in candidate.items():
        slip = _SLIPS[name]
        limits = previous[name] + slip, origin[name] + _DRIFT * slip
        yield _check(name, previous[name], after, max(limits) if slip < 0 else min(limits), floor=slip < 0)


def _check(name: str, before: float | None, after: float, limit: float, *, floor: bool) -> Check:
    before, after, limit = before if before is None else _shown(before), _shown(after), _shown(limit)
    return Check(name, before, after, limit, after >= limit if floor else after <= limit)


def _shown(figure: float) -> float:
    return round(float(figure), 2)


def reason(checks: Sequence[Check]) -> str:
    """Why the candidate is refused, or nothing if it is not."""
    failed = {check.name: check for check in checks if not check.passed}
    if not failed:
        return ""
    found = []
    if check := failed.pop(MISLABELLED, None):
        found.append(
            f"About {check.after:.0f}% of the corrections look mislabelled, and at most {check.limit:.0f}% may: "
            "they contradict both the model and the other corrections."
        )
    if check := failed.pop(HELD_OUT, None):
        found.append(
            f"Learning from some of the corrections made the model worse on the others: "
            f"it got {check.after:.0f}% of them right, down from {check.before:.0f}%."
        )
    if failed:
        slips = (f"{c.name} went from {c.before:.1f} to {c.after:.1f} (limit {c.limit:.1f})" for c in failed.values())
        found.append(f"The candidate slipped on the regression set: {', '.join(slips)}.")
    return " ".join([*found, "Review the corrections, withdraw the wrong ones or add more, and retrain."])
