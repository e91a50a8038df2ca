"""moodline train"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from moodline.errors import MoodlineError, needs_extra
from moodline.learning.settings import Settings

_DEFAULTS = Settings(transcripts=(), output=Path())


def train(
    transcripts: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", exists=True, dir_okay=False, help="Transcripts with labelled turns."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="The model folder to write.")],
    encoder: Annotated[str, typer.Option(help="A Hugging Face encoder, by name or folder.")] = _DEFAULTS.encoder,
    base: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="FOLDER", help='Keep the encoder of this model, or of "shipped", and train the rest.'
        ),
    ] = None,
    validation: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Transcripts to calibrate on, instead of a tenth held back."),
    ] = None,
    real_chats: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, dir_okay=False, help="Chats to calibrate the forecast on, instead of the validation."
        ),
    ] = None,
    layers: Annotated[int | None, typer.Option(min=1, help="Distil the encoder down to this many layers.")] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the labelled conversations.")] = _DEFAULTS.epochs,
    distil_epochs: Annotated[int, typer.Option(min=1, help="Passes for --layers.")] = _DEFAULTS.distil_epochs,
    batch_size: Annotated[int, typer.Option(min=1, help="Sentences in a step.")] = _DEFAULTS.batch_size,
    learning_rate: Annotated[float, typer.Option(min=0, help="The encoder's.")] = _DEFAULTS.learning_rate,
    languages: Annotated[
        str, typer.Option(help="Codes such as en,it, the main one first; else found in the data.")
    ] = "",
    name: Annotated[str | None, typer.Option(help="The name that moods carry; else the folder's.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed and data give the same model.")] = _DEFAULTS.seed,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with an interrupted run.")] = False,
) -> None:
    """Train a model on labelled transcripts, on a GPU if there is one."""
    from moodline.scoring.folder import shipped

    if base and (layers or encoder != _DEFAULTS.encoder):
        raise MoodlineError("--from keeps that model's encoder, so leave out --encoder and --layers.")
    with needs_extra("train"):
        from moodline.learning import training

    training.log.addHandler(logging.StreamHandler())
    training.log.propagate = False
    training.log.setLevel(logging.INFO)
    settings = Settings(
        transcripts=tuple(transcripts),
        output=output,
        validation=tuple(validation or ()),
        real_chats=tuple(real_chats or ()),
        encoder=encoder,
        base=(shipped() if base == "shipped" else Path(base).expanduser()) if base else None,
        layers=layers,
        epochs=epochs,
        distil_epochs=distil_epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        languages=tuple(languages.lower().replace(",", " ").split()),
        name=name,
        seed=seed,
    )
    manifest = training.train(settings, resume=resume)
    typer.echo(f"Wrote {output}: {', '.join(manifest.outputs)}, in {', '.join(manifest.languages)}.")
