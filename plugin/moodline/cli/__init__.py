"""The `moodline` command. Each command imports what it needs when it runs, so that help is quick."""

import sys
from typing import Annotated

import typer

from moodline.cli import feedback, handoff, versions
from moodline.cli.call import call
from moodline.cli.doctor import doctor
from moodline.cli.evaluate import evaluate
from moodline.cli.export import export
from moodline.cli.forget import forget
from moodline.cli.init import init
from moodline.cli.replay import replay
from moodline.cli.retrain import retrain
from moodline.cli.score import score
from moodline.cli.serve import serve
from moodline.cli.tone import tone, train_tone
from moodline.cli.train import train
from moodline.errors import MoodlineError

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in score, init, doctor, replay, serve, export, forget, retrain, call, tone, evaluate, train, train_tone:
    app.command()(command)
for name, group in ("handoff", handoff), ("feedback", feedback), ("versions", versions):
    app.add_typer(group.app, name=name, short_help=group.app.info.help)
# A list of commands would otherwise cut each summary off at the end of its line.
for each in (one for own in (app, handoff.app, feedback.app, versions.app) for one in own.registered_commands):
    each.short_help = (each.callback.__doc__ or "").partition("\n")[0]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"moodline {version('moodline')}")
        raise typer.Exit


@app.callback()
def options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Read how a customer feels from the whole conversation."""


def main() -> None:
    try:
        app()
    except (MoodlineError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
