"""The store as flat tables, in SQLite or CSV."""

import csv
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import sqlalchemy as sa
import sqlite_utils

from moodline.errors import MoodlineError
from moodline.mood import DIMENSIONS, SIGNALS
from moodline.store.database import Database
from moodline.store.tables import corrections, handoffs, storable, turns
from moodline.transcripts.formulas import to_cell

Row = Mapping[str, Any]
_TIMES = {"time", "opened", "taken", "ended"}


@dataclass(frozen=True, slots=True)
class _Flat:
    """`spread` lifts the fields of a row's nested values to its top."""

    query: Any
    columns: dict[str, type]
    spread: Callable[[Row], Row] = lambda row: {}

    def rows(self, database: Database, cell: Callable[[str], str]) -> Iterator[list[Any]]:
        """`cell` gives each text the form in which it is written."""
        texts = [(name, _time if name in _TIMES else _text) for name, kind in self.columns.items() if kind is str]
        with database.read() as connection:
            for row in connection.execute(self.query.execution_options(stream_results=True)).mappings():
                fields = {**row, **self.spread(row)}
                fields |= {name: cell(form(value)) for name, form in texts if (value := fields.get(name)) is not None}
                yield list(map(fields.get, self.columns))


def _columns(names: str, kind: type = str) -> dict[str, type]:
    return dict.fromkeys(names.split(), kind)


def _of_turns(*names: str, having: Any) -> Any:
    own = [turns.c[name] for name in names]
    query = sa.select(turns.c.conversation, turns.c.id.label("turn"), turns.c.time, *own)
    return query.where(having.is_not(None)).order_by(turns.c.conversation, turns.c.time, turns.c.seq)


_SAID = ("speaker", "author", "operator", "text", "channel", "intent", "response", "tone")
_TURN = _columns("conversation turn time")
_TABLES = {
    "turns": _Flat(
        _of_turns(*_SAID, "start", "fallback", "held", having=turns.c.id),
        _TURN | dict.fromkeys(_SAID, str) | _columns("start", float) | _columns("fallback held", int),
        lambda row: {name: int(bool(row[name])) for name in ("fallback", "held")},
    ),
    "moods": _Flat(
        _of_turns("mood", having=turns.c.mood),
        _TURN
        | _columns("label polarity emotion trend language model")
        | dict.fromkeys(["score", "confidence", *DIMENSIONS, *SIGNALS, "risk"], float),
        lambda row: {**row["mood"], **row["mood"].get("signals", {}), **row["mood"].get("forecast", {})},
    ),
    "decisions": _Flat(
        _of_turns("decision", having=turns.c.action),
        _TURN | _columns("action rule queue priority values") | _columns("recorded_only", int),
        lambda row: {**row["decision"], "recorded_only": int("recorded_only" in row["decision"])},
    ),
    "handoffs": _Flat(
        sa.select(handoffs).order_by(handoffs.c.opened),
        _columns("id conversation state outcome rule queue priority operator opened taken ended"),
        lambda row: {"rule": (row["decision"] or {}).get("rule")},
    ),
    "corrections": _Flat(
        sa.select(corrections).order_by(corrections.c.time),
        _columns("id conversation turn time text sentiment predicted operator state history"),
        lambda row: {"text": row["history"][-1]["text"], "sentiment": "|".join(row["sentiment"])},
    ),
}


def export(database: Database, target: Path, *, as_csv: bool) -> dict[str, int]:
    """Write a SQLite file, or a folder of CSV files, that appears only once it is whole. Returns the rows by table."""
    if os.path.lexists(target):
        raise MoodlineError(f"{target} already exists. Give a new name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "export")
        write, cell = (_write_csv, to_cell) if as_csv else (_write_sqlite, str)
        counts = {name: write(draft, name, flat.columns, flat.rows(database, cell)) for name, flat in _TABLES.items()}
        draft.chmod(0o700 if as_csv else 0o600)
        shutil.move(draft, target)
    return counts


def _write_sqlite(path: Path, name: str, columns: dict[str, type], rows: Iterator[list[Any]]) -> int:
    out = sqlite_utils.Database(path)
    out.execute("PRAGMA synchronous=OFF")
    table = out.create_table(name, columns)
    with out.conn:
        out.conn.executemany(f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(columns))})', rows)
    table.create_index(["conversation", "turn"] if "turn" in columns else ["conversation"])
    count: int = table.count
    out.close()
    return count


def _write_csv(folder: Path, name: str, columns: dict[str, type], rows: Iterator[list[Any]]) -> int:
    folder.mkdir(exist_ok=True)
    count = 0
    with (folder / f"{name}.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        # Quoted, so that a spreadsheet which splits at semicolons cannot start a cell in the middle of a text.
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        for row in rows:
            writer.writerow(row)
            count += 1
    return count


def _time(seconds: Any) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="milliseconds")


def _text(value: Any) -> str:
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
