"""Read YAML, remembering the line of everything in it."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from moodline.errors import MoodlineError

_MAX_BRACKETS = 100
# A word of the parser's complaint, and the fix.
_HINTS = {
    "\\t": "Indent with spaces, not tabs",
    "duplicate": "Remove one of the two",
    "another document": 'Remove the "---" in the middle',
    "escape": "Put a text with backslashes in single quotes",
    "": "Check the indentation, colons and brackets",
}


def read_text(path: Path, limit: int | None = None) -> str:
    """The file as it is, with its line ends and any byte-order mark. `limit` is in bytes."""
    try:
        with path.open("rb") as stream:
            content = stream.read(limit and limit + 1)
        if limit and len(content) > limit:
            raise MoodlineError(f"{path} is larger than the limit of {limit:,} bytes.")
        return content.decode()
    except UnicodeDecodeError:
        raise MoodlineError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise MoodlineError(f"{path} cannot be read: {error.strerror}.") from None


def parse_yaml(text: str, path: Path) -> Any:
    try:
        if _open_brackets(text) > _MAX_BRACKETS:  # the parser takes many seconds to find this out itself
            raise RecursionError
        return YAML().load(text)
    except MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1
        problem = str(error.problem).split(" with value ")[0].removeprefix("but ")  # the value may be a password
        hint = next(hint for word, hint in _HINTS.items() if word in problem)
        raise MoodlineError(f"{path}, line {line}: not valid YAML ({problem}). {hint}.") from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise MoodlineError(
            f"{path}, line {line}: a control character. Remove it, or save the file as UTF-8."
        ) from None
    except RecursionError:
        raise MoodlineError(f"{path} is nested too deeply.") from None
    except Exception as error:  # odd tags and escapes make the parser raise built-in errors of every kind
        problem = str(error).partition("\n")[0] or type(error).__name__
        raise MoodlineError(f"{path} is not valid YAML ({problem}).") from None


def _open_brackets(text: str) -> int:
    """The most that are open at once."""
    steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", text))
    return max(accumulate(steps, lambda depth, step: max(0, depth + step), initial=0))


def line_of(document: Any, keys: Sequence[Any]) -> int:
    """The line, from 1, of the deepest of `keys` that is written in the document."""
    line = 0
    for key in keys:
        places = getattr(getattr(document, "lc", None), "data", None) or {}
        if key not in places:
            break
        line, document = places[key][0], document[key]
    return line + 1
