"""Read YAML, remembering the line of everything in it."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from moodline.errors import MoodlineError


def read_text(path: Path) -> str:
    """The file as it is, with its line ends and any byte-order mark."""
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise MoodlineError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise MoodlineError(f"{path} cannot be read: {error.strerror}.") from None


def parse_yaml(text: str, path: Path) -> Any:
    try:
        # The parser takes many seconds to find this out itself.
        if max(accumulate(1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", text)), default=0) > 100:
            raise RecursionError
        return YAML().load(text)
    except MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line + 1
        problem = str(error.problem).split(" with value ")[0]  # the value may be a password
        hint = "Indent with spaces, not tabs" if "\\t" in problem else "Check the indentation, colons and brackets"
        raise MoodlineError(f"{path}, line {line}: not valid YAML ({problem}). {hint}.") from None
    except RecursionError:
        raise MoodlineError(f"{path} is nested too deeply.") from None
    except (YAMLError, ValueError, TypeError) as error:
        raise MoodlineError(f"{path} is not valid YAML ({str(error).splitlines()[0]}).") from None


def line_of(document: Any, keys: Sequence[Any]) -> int:
    """The line, from 1, of the deepest of `keys` that is written in the document."""
    line = 0
    for key in keys:
        places = getattr(getattr(document, "lc", None), "data", None) or {}
        if key not in places:
            break
        line, document = places[key][0], document[key]
    return line + 1
