"""What the gate found. Free of torch."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Check:
    """A figure of the previous version and of the candidate. `limit` is the worst `after` that passes.

    `before` is None for a figure of the corrections themselves.
    """

    name: str
    before: float | None
    after: float
    limit: float
    passed: bool


@dataclass(frozen=True, slots=True)
class Verdict:
    """`reason` explains a refusal, and is empty otherwise.

    `learned` counts the new lessons that the candidate agrees with in polarity. `doubted` holds the places, among the
    new lessons, of those that are more likely mislabelled than not, the likeliest first.
    """

    accepted: bool
    checks: tuple[Check, ...]
    reason: str = ""
    learned: int = 0
    doubted: tuple[int, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {**asdict(self), "checks": [asdict(check) for check in self.checks], "doubted": list(self.doubted)}
