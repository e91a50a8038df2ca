"""The `moodline` command. Each command imports what it needs when it runs, so that help is quick."""

import sys

import typer

from moodline.cli.evaluate import evaluate
from moodline.cli.score import score
from moodline.cli.train import train
from moodline.errors import MoodlineError

app = typer.Typer(
    help="Read how a customer feels from the whole conversation.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in score, evaluate, train:
    app.command()(command)


def main() -> None:
    try:
        app()
    except (MoodlineError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
