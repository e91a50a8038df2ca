"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[
    Path | None,
    typer.Option("--model", metavar="FOLDER", help="A folder from `moodline train`, not the active version."),
]
SettingsFile = Annotated[
    Path | None, typer.Option("--settings", metavar="FILE", help="The settings, if not moodline.yml in this folder.")
]
Conversation = Annotated[str, typer.Argument(metavar="ID", help="The conversation: Rasa's sender id.")]
Project = Annotated[Path, typer.Argument(metavar="[DIR]", exists=True, file_okay=False, help="The Rasa project.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="If it is not config.yml.")]
DomainPath = Annotated[Path | None, typer.Option("--domain", metavar="PATH", help="The domain's file or folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Hindsight = Annotated[bool, typer.Option("--hindsight", help="Read each turn with the turns after it too.")]
OperatorName = Annotated[
    str | None,
    typer.Option(
        "--operator", envvar="MOODLINE_OPERATOR", metavar="NAME", help="Your name; for handoffs, your login by default."
    ),
]
