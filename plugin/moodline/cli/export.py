"""moodline export"""

from pathlib import Path
from typing import Annotated

import typer

from moodline.cli.options import SettingsFile
from moodline.cli.stored import open_desk
from moodline.errors import MoodlineError


def export(
    target: Annotated[Path, typer.Argument(metavar="PATH", help="A new SQLite file, or with --csv a new folder.")],
    as_csv: Annotated[bool, typer.Option("--csv", help="Write a CSV file for each table.")] = False,
    settings: SettingsFile = None,
) -> None:
    """Write turns, moods, decisions, handoffs and corrections as flat tables."""
    from moodline.store import export as tables

    if target.suffix.lower() == ".csv":
        raise MoodlineError(f"There is a file for each table, so give a folder: --csv {target.with_suffix('')}")
    counts = tables.export(open_desk(settings).database, target, as_csv=as_csv)
    typer.echo(f"Wrote {target}: {', '.join(f'{name} {count}' for name, count in counts.items())}.")
