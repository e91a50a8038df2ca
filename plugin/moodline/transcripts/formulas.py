"""Keep a text from being run as a formula by a spreadsheet, and get it back."""

import re

# A text that already starts with apostrophes gets one more too, or reading it back would take one of its own.
_RISKY = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@＝＋－＠])")


def to_cell(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) else text


def from_cell(cell: str) -> str:
    """The text that `to_cell` was given. Any other cell loses only the space around it."""
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell.strip()
