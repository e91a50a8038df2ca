"""moodline feedback"""

from pathlib import Path
from typing import Annotated

import typer

from moodline.cli.options import AsJson, OperatorName, SettingsFile
from moodline.cli.stored import open_desk
from moodline.cli.timeline import printable, show, show_json
from moodline.errors import MoodlineError, located
from moodline.transcripts import read_transcripts

app = typer.Typer(help="Import, list and withdraw corrections.", no_args_is_help=True)


@app.command("import")
def import_files(
    transcripts: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Transcripts with labelled turns.")],
    levels: Annotated[int | None, typer.Option(help="3 or 5. By default 5 if any label is a very_ one.")] = None,
    operator: OperatorName = None,
    settings: SettingsFile = None,
) -> None:
    """Store each labelled customer turn as a correction. A file with a mistake stores nothing."""
    from moodline.settings import Settings
    from moodline.store.database import Database
    from moodline.versions.importing import read_lessons, store_lessons

    if levels not in (None, 3, 5):
        raise MoodlineError("--levels must be 3 or 5.")
    database = Database(Settings.load(settings))
    with located("Nothing was imported"):
        read = [read_lessons(read_transcripts(path), levels) for path in transcripts]
    counts = store_lessons(database, [lesson for lessons, _ in read for lesson in lessons], operator)
    others = {
        "already stored": counts["known"],
        "of erased conversations, and left out": counts["erased"],
        "customer turns without a label": sum(unlabelled for _, unlabelled in read),
    }
    notes = "".join(f"; {count} {what}" for what, count in others.items() if count)
    typer.echo(f"Imported {counts['new']} corrections{notes}. `moodline retrain` learns them.")


@app.command("list")
def list_pending(as_json: AsJson = False, settings: SettingsFile = None) -> None:
    """Print the pending corrections, first those that the last retrain took for slips."""
    from moodline.store import corrections
    from moodline.versions.runs import doubted_corrections

    database = open_desk(settings).database
    slips = doubted_corrections(database)
    with database.read() as connection:
        pending = corrections.list_pending(connection, slips)
    for one in pending:
        label = "|".join(one["sentiment"]) + " (doubted)" * one["doubted"]
        if as_json:
            show_json(one)
        else:
            show(f"{one['number']:6}  {label:34} {printable(one['text'])}")
    if not (pending or as_json):
        typer.echo("No correction is pending.")


@app.command()
def withdraw(
    numbers: Annotated[
        list[int] | None, typer.Argument(metavar="[NUMBER]...", min=1, max=2**53, help="From `feedback list`.")
    ] = None,
    doubted: Annotated[bool, typer.Option("--doubted", help="Those that the last retrain took for slips.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="All that are pending.")] = False,
    settings: SettingsFile = None,
) -> None:
    """Keep corrections out of every later retrain."""
    from moodline.store import corrections
    from moodline.versions.runs import doubted_corrections

    if not (numbers or doubted or everything):
        raise MoodlineError("Give the numbers from `moodline feedback list`, or --doubted, or --all.")
    database = open_desk(settings).database
    slips = doubted_corrections(database) if doubted else []
    with database.write() as connection:
        count = corrections.withdraw(connection, None if everything else [*(numbers or []), *slips])
    typer.echo(f"Withdrew {count} corrections.")
