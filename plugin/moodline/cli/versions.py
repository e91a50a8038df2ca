"""moodline versions"""

import json
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moodline.cli.options import AsJson, SettingsFile
from moodline.cli.stored import open_desk
from moodline.cli.timeline import printable, show
from moodline.errors import MoodlineError
from moodline.transcripts import read_all

if TYPE_CHECKING:
    from moodline.versions.shelf import Shelf

app = typer.Typer(help="List, compare and roll back model versions.")
_EXAMPLES = 10


@app.callback(invoke_without_command=True)
def by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_versions()


@app.command("list")
def list_versions(as_json: AsJson = False, settings: SettingsFile = None) -> None:
    """Print the versions, with a star on the active one, and how the last retrain went."""
    from moodline.versions.runs import last_run

    shelf = _shelf(settings)
    with shelf.read() as catalogue:
        active, known = catalogue.active(), catalogue.all()
        names = {one.number: one.name for one in known}
        for one in known:
            story = "the base model"
            if one.time is not None and one.parent is not None:
                made = f"{datetime.fromtimestamp(one.time):%Y-%m-%d %H:%M}"
                story = f"{made}  {names[one.parent]} and {one.corrections} corrections"
            line = (
                f"{'*' if one == active else ' '} {one.name:12} {story}{'' if catalogue.fits(one) else ', old encoder'}"
            )
            typer.echo(json.dumps({**one.to_dict(), "active": one == active}) if as_json else line)
    if (run := last_run(shelf.database)) and not as_json:
        typer.echo(f"Last retrain: {run['state']}. {run['message'] or (run['phase'] or 'starting').capitalize()}")


@app.command()
def compare(
    first: Annotated[str, typer.Argument(help="A version's name or number; 0 is the base model.")],
    second: Annotated[str, typer.Argument(help="Another.")],
    transcripts: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Labelled transcripts, if not the corrections.")
    ] = None,
    settings: SettingsFile = None,
) -> None:
    """Score labelled turns with two versions, and show where they differ."""
    from moodline.scoring.scorer import Scorer
    from moodline.versions import comparison
    from moodline.versions.batch import Batch
    from moodline.versions.catalogue import Catalogue
    from moodline.versions.importing import read_lessons

    shelf = _shelf(settings)
    with shelf.database.read() as connection:
        catalogue = Catalogue(connection, shelf.manifest)
        pair, batch = [catalogue.find(first), catalogue.find(second)], Batch.gather(connection, catalogue)
    lessons = [*batch.earlier.values(), *batch.new.values()]
    if transcripts:
        lessons = read_lessons(read_all(transcripts))[0]
    if not lessons:
        raise MoodlineError("There are no corrections to compare on. Give a labelled transcript.")
    outcomes = comparison.compare((Scorer(shelf.folder(version)) for version in pair), lessons)
    what = "labelled turns" if transcripts else "corrections, which flatter a version that learnt them"
    typer.echo(f"Right polarity on {len(outcomes)} {what}")
    for which, version in enumerate(pair):
        alone = [one for one in outcomes if one.is_right(which) and not one.is_right(1 - which)]
        share = sum(one.is_right(which) for one in outcomes) / len(outcomes)
        typer.echo(f"\n{version.name}: {share:.1%}, and {len(alone)} that the other gets wrong")
        for one in alone[:_EXAMPLES]:
            text = printable(one.lesson.turns[-1].text, 90)
            show(f"    {one.polarities[which]}, not {one.polarities[1 - which]}: {text}")


@app.command()
def rollback(
    version: Annotated[str | None, typer.Argument(help="Any version; else the one before the active one.")] = None,
    settings: SettingsFile = None,
) -> None:
    """Make another version active. Corrections that it has not learnt are pending again."""
    with _shelf(settings).write() as catalogue:
        name = catalogue.roll_back(version).name
    typer.echo(f"{name} is active. Corrections that it has not learnt are pending: withdraw any that are wrong.")


def _shelf(settings: Path | None) -> "Shelf":
    from moodline.versions.shelf import Shelf

    desk = open_desk(settings)
    return Shelf(desk.settings, desk.database)
