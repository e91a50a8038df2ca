"""Sort interleaved rows by conversation, on disk, so that a file of any size takes the same memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from moodline.conversation import MAX_TURNS
from moodline.errors import MoodlineError
from moodline.transcripts.record import Row
from moodline.transcripts.source import MAX_CHARACTERS

_TABLES = f"""
    PRAGMA journal_mode = OFF;
    CREATE TABLE rows (key, row);
    CREATE TABLE conversations (key PRIMARY KEY, turns, size, CHECK (turns <= {MAX_TURNS} AND size <= {MAX_CHARACTERS}))
"""
_COUNT = """
    INSERT INTO conversations VALUES (?, 1, ?)
    ON CONFLICT (key) DO UPDATE SET turns = turns + 1, size = size + excluded.size
"""


def gathered(rows: Iterable[tuple[str, Row]]) -> Iterator[tuple[str, list[Row]]]:
    """Each key with its rows, in the order in which the keys first appear."""
    try:
        # With no name, SQLite makes a private temporary file, and removes it even if the process is killed.
        with closing(sqlite3.connect("", check_same_thread=False)) as spool:
            spool.executescript(_TABLES)
            for key, row in rows:
                _put(spool, json.dumps(key), row)
            spool.execute("CREATE INDEX by_key ON rows (key)")
            for (key,) in spool.execute("SELECT key FROM conversations ORDER BY rowid"):
                own = spool.execute("SELECT row FROM rows WHERE key = ? ORDER BY rowid", [key])
                yield json.loads(key), [json.loads(row) for (row,) in own]
    except sqlite3.OperationalError as error:
        raise MoodlineError(f"The rows cannot be sorted in a temporary file ({error}). Free some space.") from None


def _put(spool: sqlite3.Connection, key: str, row: Row) -> None:
    place, fields = row
    written = json.dumps(row, ensure_ascii=False)
    try:
        spool.execute(_COUNT, [key, len(written) - len(place)])
    except sqlite3.IntegrityError:
        raise MoodlineError(
            f"{place}: the conversation is over the limit of {MAX_TURNS:,} turns or {MAX_CHARACTERS:,} characters. "
            + ("Split it." if "conversation" in fields else 'If these are several, add a "conversation" column.')
        ) from None
    spool.execute("INSERT INTO rows VALUES (?, ?)", [key, written.encode(errors="surrogatepass")])
