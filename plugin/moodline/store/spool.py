"""Entries kept in files until the database has them, for callers that can neither wait for it nor lose them."""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from moodline.project import make_private
from moodline.store.entries import Entry
from moodline.store.tables import digest

FORMAT = 1


class Spool:
    def __init__(self, state: Path) -> None:
        self._folder = state / f"spool-{FORMAT}"

    def keep(self, entries: Sequence[Entry]) -> None:
        """Keep entries of one conversation."""
        make_private(self._folder.parent)
        self._folder.mkdir(exist_ok=True)
        draft = self._folder / f"{digest(entries[0].conversation)}-{uuid.uuid4().hex}.draft"
        draft.write_text(json.dumps([entry.to_dict() for entry in entries], default=str))
        draft.replace(draft.with_suffix(".json"))

    def drain(self) -> Iterator[list[Entry]]:
        """Each file is removed when the caller comes back for the next. Another process may get there first."""
        for path in list(self._folder.glob("*.json")):
            with suppress(FileNotFoundError):
                yield [Entry.from_dict(fields) for fields in json.loads(path.read_text())]
                path.unlink()

    def forget(self, conversation: str) -> None:
        for path in self._folder.glob(f"{digest(conversation)}-*"):
            path.unlink(missing_ok=True)
