"""The names that people and programs give a transcript's columns."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from moodline.mood import DIMENSIONS

_CONVERSATIONS = ("conversation", "conv", "chat", "dialogue", "dialog", "session", "thread", "ticket")
# Each column's spellings, best first.
_COLUMNS = {
    "conversation": [
        "conversation",
        *(name + number for name in _CONVERSATIONS for number in ("id", "number", "no", "nr")),
        *["chat", "dialogue", "senderid", *_CONVERSATIONS],
    ],
    "speaker": ["speaker", "role", "sender", "from"],
    "text": ["text", "message", "utterance", "content", "messagetext", "body"],
    **{name: [name] for name in ["author", "sentiment", "label", "emotion", "signals", *DIMENSIONS]},
    **{name: [name] for name in ["intent", "channel", "fallback", "held", "tone"]},
}
TIMES = ("time", "timestamp", "datetime", "createdat", "sentat", "date")


def spelled(name: str) -> str:
    """A column's name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", normalize("NFKC", name[:100]).lower())


@lru_cache(16)
def column_names(header: tuple[str, ...]) -> tuple[str, ...]:
    """The header, with Moodline's name for each column that it knows by some spelling."""
    names, given = list(header), list(map(spelled, header))
    for column, spellings in _COLUMNS.items():
        if column not in header and (found := next((s for s in spellings if s in given), None)):
            names[given.index(found)] = column
    return tuple(names)


def count_known(names: Iterable[str]) -> int:
    return len({name for name in names if name in _COLUMNS or spelled(name) in ("id", *TIMES)})


def named_twice(header: Iterable[str]) -> str | None:
    """A name that two columns share. For a column that Moodline reads, "Text" and "text" are one name."""
    read = {spelling for spellings in _COLUMNS.values() for spelling in spellings}
    counts = Counter(spelled(name) if spelled(name) in read else name for name in header if name)
    return next((name for name, count in counts.items() if count > 1), None)
