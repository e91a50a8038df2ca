"""Take card numbers and secret answers out of a text."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from moodline.logged import LoggedTurn

MAX_TEXT = 20_000
CARD = "[card]"
SECRET = "[secret]"

_RUN = re.compile(r"\d(?:[\s.,/_\u2010-\u2015-]{0,3}\d){12,}")
_GROUP = re.compile(r"\d+")
_SHORTEST, _LONGEST = 13, 19
# Numbers laid out as on a card are masked even with a typing mistake in them.
_LAYOUTS = ([4, 4, 4, 4], [4, 6, 5])
_DOUBLED = (0, 2, 4, 6, 8, 1, 3, 5, 7, 9)


def masked(turn: LoggedTurn) -> LoggedTurn:
    """The turn as it may be stored or sent: within MAX_TEXT, and without card numbers in its text or its values."""
    decision = turn.decision and replace(turn.decision, values=_masked_values(turn.decision.values))
    return replace(turn, text=masked_text(turn.text), slots=_masked_values(turn.slots), decision=decision)


def masked_text(text: str) -> str:
    """Masked before it is cut, so that the cut cannot leave most of a number behind."""
    return mask_cards(text[: MAX_TEXT + 100])[:MAX_TEXT]


def _masked_values(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _masked_values(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked_values(item) for item in value]
    if isinstance(value, float):
        return CARD if abs(value) > 1e12 and CARD in mask_cards(f"{value:.0f}") else value
    return safe if (safe := mask_cards(str(value))) != str(value) else value


def mask_cards(text: str) -> str:
    return _RUN.sub(lambda run: _mask_run(run[0]), text)


def mask_secrets(text: str, secrets: Iterable[str]) -> str:
    """Mask each secret in any letter case. A short one counts only on its own: "12" is not in "2012"."""
    patterns = [
        re.escape(secret) if len(secret) > 3 else rf"(?<![a-z0-9]){re.escape(secret)}(?![a-z0-9])"
        for secret in sorted({secret.strip() for secret in secrets} - {""}, key=len, reverse=True)
    ]
    return re.sub("|".join(patterns), SECRET, text, flags=re.IGNORECASE) if patterns else text


def visible_slots(filled: dict[str, Any], names: Collection[str], secret: Collection[str]) -> dict[str, Any]:
    """The slots that rules read. Of a secret one they see only that it is set."""
    return {name: SECRET if name in secret else filled[name] for name in names if filled.get(name) is not None}


def spellings(value: Any) -> Iterator[str]:
    """How a slot's value may appear in a text."""
    if isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from spellings(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
        if isinstance(value, float):
            yield str(value).removesuffix(".0")


def _mask_run(run: str) -> str:
    """A card may stand between other numbers, such as an order's and an expiry date."""
    groups = list(_GROUP.finditer(run))
    pieces, masked_to = [], 0
    for first, group in enumerate(groups):
        if end := _card_end(groups[first : first + _LONGEST]):
            if group.start() >= masked_to:
                pieces += [run[masked_to : group.start()], CARD]
            masked_to = max(masked_to, end)
    return "".join(pieces) + run[masked_to:]


def _card_end(groups: list[re.Match[str]]) -> int | None:
    if int(groups[0][0][0]) not in (2, 3, 4, 5, 6, 8):
        return None
    digits, layout, end = "", [], None
    for group in groups:
        digits += group[0]
        layout.append(len(group[0]))
        if len(digits) > _LONGEST:
            break
        if len(digits) >= _SHORTEST and (layout in _LAYOUTS or _passes_luhn(digits)):
            end = group.end()
    return end


def _passes_luhn(digits: str) -> bool:
    return (sum(map(int, digits[::-2])) + sum(_DOUBLED[int(digit)] for digit in digits[-2::-2])) % 10 == 0
