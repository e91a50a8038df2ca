"""Add to a YAML file by inserting lines, so that every comment, quote and indent stays as it was."""

import io
import json
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from moodline.errors import MoodlineError
from moodline.yamlfiles import parse_yaml, read_text

_BOM = "\ufeff"


class YamlFile:
    """`text` is the file with the edits so far. A file that does not exist is empty."""

    def __init__(self, path: Path) -> None:
        self.path, self.exists = path, path.exists()
        self.original = read_text(path) if self.exists else ""
        self._lines = re.split(r"\r?\n", self.original.removeprefix(_BOM).removesuffix("\n").removesuffix("\r"))
        self._lines = self._lines if self.original else []
        self.is_changed = False
        self.fields = self._parsed()

    @property
    def text(self) -> str:
        end = "\r\n" if "\r\n" in self.original else "\n"
        return _BOM * self.original.startswith(_BOM) + "".join(line + end for line in self._lines)

    def add(self, key: str, more: Any) -> None:
        """Add items under a top-level key, which is added too if it is missing."""
        present = self.fields.get(key)
        if present and not (isinstance(present, type(more)) and hasattr(present, "lc")):
            raise MoodlineError(f'{self.path}: "{key}" must be a {"list" if isinstance(more, list) else "mapping"}.')
        if key not in self.fields:
            self._lines += [""] * bool(self._lines and self._lines[-1].strip()) + _dumped({key: more})
        elif not present:
            start = self.fields.lc.key(key)[0]
            self._lines[start] = re.sub(r":\s*(null|Null|NULL|~|\[\s*\]|\{\s*\})", ":", self._lines[start], count=1)
            self._lines[start + 1 : start + 1] = _dumped({key: more})[1:]
        elif present.fa.flow_style():
            line, column = self.fields.lc.value(key)
            text = self._lines[line]
            self._lines[line] = f"{text[: column + 1]}{json.dumps(more)[1:-1]}, {text[column + 1 :]}"
        else:
            self._add_to_block(key, more)
        added = self._reparse(key, present)
        if added != more and not all(item in (added or ()) for item in [*(present or ()), *(more or ())]):
            raise self._cannot_edit(key)

    def nest(self, key: str, beside: dict[str, Any], under: str) -> None:
        """Move a top-level key's value down one level, `under` a new key that stands `beside` others."""
        present, (start, end) = self.fields[key], self._span(key)
        rest = self._lines[start].split(":", 1)[1]
        moved = [f"  {line}" if line.strip() else line for line in self._lines[start + 1 : end]]
        self._lines[start:end] = [*_dumped({key: beside}), f"  {under}:{rest}", *moved]
        if self._reparse(key, present) != {**beside, under: present}:
            raise self._cannot_edit(key)

    def _add_to_block(self, key: str, more: Any) -> None:
        start, end = self._span(key)
        first = next(line for line in self._lines[start + 1 : end] if _has_content(line))
        indent = first[: len(first) - len(first.lstrip())]
        self._lines[end:end] = [indent + line.removeprefix("  ") for line in _dumped({key: more})[1:]]

    def _span(self, key: str) -> tuple[int, int]:
        """The key's line, and the line after the last one of its value."""
        start = self.fields.lc.key(key)[0]
        later = [place[0] for place in self.fields.lc.data.values() if place[0] > start]
        lines = range(start, min(later, default=len(self._lines)))
        return start, max(line for line in lines if _has_content(self._lines[line])) + 1

    def _reparse(self, key: str, before: Any) -> Any:
        """The key's value now, having made sure that no other changed."""
        others = {**self.fields, key: before}
        try:
            self.fields = self._parsed()
        except MoodlineError:
            raise self._cannot_edit(key) from None
        if key not in self.fields or {**self.fields, key: before} != others:
            raise self._cannot_edit(key)
        self.is_changed = True
        return self.fields[key]

    def _parsed(self) -> Any:
        fields = parse_yaml("\n".join(self._lines) + "\n", self.path)
        if fields is not None and not isinstance(fields, dict):
            raise MoodlineError(f"{self.path} must be a mapping of keys to values.")
        return {} if fields is None else fields

    def _cannot_edit(self, key: str) -> MoodlineError:
        return MoodlineError(f'{self.path}: "{key}" is laid out too unusually to edit. Write it as a plain block.')


def _has_content(line: str) -> bool:
    return line.strip() not in ("", "...") and not line.lstrip().startswith("#")


def _dumped(fields: dict[str, Any]) -> list[str]:
    yaml, stream = YAML(), io.StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(json.loads(json.dumps(fields)), stream)
    return stream.getvalue().splitlines()
