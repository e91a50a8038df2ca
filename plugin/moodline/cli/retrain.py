"""moodline retrain"""

import json
import os
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from moodline.cli.options import AsJson, SettingsFile

REFUSED = 3


def retrain(
    as_json: AsJson = False,
    if_due: Annotated[bool, typer.Option("--if-due", help="Only if the schedule in moodline.yml says so.")] = False,
    settings: SettingsFile = None,
) -> None:
    """Learn the pending corrections, and make the result the active version if it passes the gate.

    Exits with 3 if the gate refuses it.
    """
    from moodline.settings import Settings
    from moodline.versions import retraining, runs
    from moodline.versions.shelf import Shelf

    def progress(phase: str) -> None:
        if not as_json:
            typer.echo(f"{phase.capitalize()}...", err=True)

    if hasattr(os, "nice"):
        os.nice(15)  # live scoring comes first
    shelf = Shelf(Settings.load(settings))
    if run := retraining.retrain(shelf, progress, if_due=if_due):
        typer.echo(json.dumps(run) if as_json else "\n".join([*check_lines(run["checks"]), "", run["message"]]))
        if run["state"] == runs.REFUSED:
            if not as_json:
                typer.echo(
                    "Refused: the active version stays, and so do the corrections. See `moodline feedback list`."
                )
            raise typer.Exit(REFUSED)


def check_lines(checks: list[dict[str, Any]]) -> Iterator[str]:
    width = max(len(check["name"]) for check in checks)
    yield f"{'':{width}}  before   after   limit"
    for check in checks:
        figures = ("" if check[key] is None else f"{check[key]:.1f}" for key in ("before", "after", "limit"))
        yield f"{check['name']:{width}}{''.join(f'{one:>8}' for one in figures)}{'' if check['passed'] else '  failed'}"
