"""moodline init"""

import difflib
import shutil
from pathlib import Path
from typing import Annotated

import typer

from moodline.cli.options import ConfigFile, DomainPath, Project
from moodline.project import make_private, state_folder


def init(
    folder: Project = Path(),
    config: ConfigFile = None,
    domain: DomainPath = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the changes, and write nothing.")] = False,
) -> None:
    """Add Moodline to an existing Rasa project."""
    from moodline.settings import ONLY_RECORDED, SCHEMA, Settings
    from moodline.wiring.files import RasaFiles
    from moodline.wiring.plan import plan

    files = RasaFiles(folder, config, domain)
    known = Settings.load(files.settings) if files.settings.exists() else None
    changes = plan(files)
    for path, adds, before, after in changes:
        typer.echo(f"{path}: {'would add' if dry_run else 'added'} {' and '.join(adds)}")
        if dry_run:
            lines = difflib.unified_diff(before.splitlines(), after.splitlines(), str(path), str(path), lineterm="")
            typer.echo("\n".join([*lines, ""]))
        else:
            path.write_bytes(after.encode())
    if not dry_run:
        shutil.copy(SCHEMA, make_private(state_folder(files.settings)))
        typer.echo("Now run `rasa train`, then `moodline doctor`." if changes else "Moodline is already in place.")
    if not (known and known.handoff.has_destination):
        typer.echo(ONLY_RECORDED)
