"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[
    Path | None,
    typer.Option("--model", metavar="FOLDER", help="A folder from `moodline train`, not the shipped model."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Hindsight = Annotated[bool, typer.Option("--hindsight", help="Read each turn with the turns after it too.")]
