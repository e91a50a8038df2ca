"""moodline tone, and moodline train-tone"""

import json
from pathlib import Path
from typing import Annotated

import typer

from moodline.cli.call import Head, WhisperName, loading_voice
from moodline.cli.options import AsJson
from moodline.cli.timeline import printable
from moodline.errors import MoodlineError
from moodline.voice.settings import DEFAULT_WHISPER


def tone(
    clips: Annotated[
        list[Path], typer.Argument(metavar="FILE...", exists=True, dir_okay=False, help="Clips of one customer each.")
    ],
    head: Head = None,
    as_json: AsJson = False,
) -> None:
    """Say whether each clip sounds like calm, discontent or anger."""
    with loading_voice():
        from moodline.voice.tone import ToneHead, ToneReader

    reader, failed = ToneReader(ToneHead.load(head)), False
    for clip in clips:
        try:
            shares = reader.read(clip)
        except MoodlineError as error:  # one bad clip should not cost a long list its other answers
            typer.echo(f"Error: {clip}: {error}", err=True)
            failed = True
            continue
        heard = max(shares, key=shares.__getitem__)
        if as_json:
            typer.echo(json.dumps({"file": str(clip), "tone": heard, "probabilities": shares}))
        else:
            typer.echo(f"{heard:10} {shares[heard]:4.0%}  {printable(clip)}")
    if failed:
        raise typer.Exit(1)


def train_tone(
    index: Annotated[
        Path,
        typer.Argument(metavar="CSV", exists=True, dir_okay=False, help="A list of clips: file, tone and speaker."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The tone head to write.")],
    whisper: WhisperName = DEFAULT_WHISPER,
    copies: Annotated[int, typer.Option(min=0, help="Copies of each clip, over random telephone lines.")] = 2,
    seed: Annotated[int, typer.Option(min=0, help="The same seed and clips give the same head.")] = 0,
) -> None:
    """Train a tone head on your own labelled clips."""
    if output.exists():
        raise MoodlineError(f"{output} already exists. Choose another --output, or remove it.")
    with loading_voice():
        from moodline.voice.tone_training import ToneTrainer, read_clips, read_index
        from moodline.voice.whisper import Whisper

    entries = read_index(index)
    output.parent.mkdir(parents=True, exist_ok=True)
    trainer = ToneTrainer(Whisper(whisper), copies=copies, seed=seed)
    with typer.progressbar(read_clips(entries), len(entries), "Encoding clips") as clips:
        encodings = trainer.encode(clips)
    trainer.fit(encodings).save(output)
    typer.echo(f"Wrote {output}. Use it with --head.")
    if (accuracy := trainer.accuracy(encodings)) is None:
        typer.echo('To learn its accuracy, add a "speaker" column, with several speakers for each tone.')
    else:
        typer.echo(f"Balanced accuracy on speakers left out of training: {accuracy:.1%}")
