"""moodline call"""

import gc
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from moodline.cli.options import AsJson, Hindsight, Model
from moodline.cli.timeline import show, timeline
from moodline.errors import MoodlineError, located, needs_extra
from moodline.mood import Mood
from moodline.transcripts import Record
from moodline.voice import Call
from moodline.voice.settings import BY_CHANNEL, BY_ORDER, DEFAULT_WHISPER

Head = Annotated[
    Path | None,
    typer.Option("--head", metavar="FILE", help="A tone head from `moodline train-tone`, not the shipped one."),
]
WhisperName = Annotated[str, typer.Option("--whisper", metavar="NAME", help="A Whisper model, by name or folder.")]

_TONE_COLOURS = {"discontent": "yellow", "anger": "bright_red"}


def quieten_transformers() -> None:
    """Its notices are meant for programmers, and would bury the result."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


@contextmanager
def loading_voice() -> Iterator[None]:
    """Around the imports of torch and transformers.

    They make a host of objects that last, which the garbage collector would go through many times, and again at exit.
    """
    quieten_transformers()
    gc.disable()
    try:
        with needs_extra("voice"):
            yield
    finally:
        gc.freeze()
        gc.enable()


def call(
    recording: Annotated[
        Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="A call in WAV, FLAC, MP3 or Ogg.")
    ],
    customer: Annotated[
        str | None,
        typer.Option(metavar="|".join(BY_ORDER + BY_CHANNEL), help="The customer, by who speaks first or by channel."),
    ] = None,
    speakers: Annotated[
        int | None, typer.Option(min=1, max=2, help="How many speakers share the channel; else it is found.")
    ] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Such as en; else it is found.")] = None,
    no_tone: Annotated[bool, typer.Option("--no-tone", help="Infer nothing from how the customer sounds.")] = False,
    head: Head = None,
    whisper: WhisperName = DEFAULT_WHISPER,
    as_json: AsJson = False,
    hindsight: Hindsight = False,
    model: Model = None,
) -> None:
    """Transcribe and score a recorded call, with the customer's tone."""
    if no_tone and head:
        raise MoodlineError("Give either --head or --no-tone, not both.")
    if customer not in (None, *BY_ORDER, *BY_CHANNEL):
        raise MoodlineError(f"--customer must be one of {', '.join(BY_ORDER + BY_CHANNEL)}.")
    with loading_voice():
        from moodline.scoring.scorer import Scorer
        from moodline.voice import CallReader

        scorer, reader = Scorer.load(model), CallReader.load(whisper, tone=not no_tone, head=head)
    with located(str(recording)):
        read = reader.read(recording, customer=customer, speakers=speakers, language=language)
    moods = scorer.score_turns(read.conversation, hindsight=hindsight)
    for warning in read.warnings:
        typer.echo(f"Warning: {warning}", err=True)
    if as_json:
        turns = [
            turn.to_dict() | {"mood": mood and mood.to_dict()} for turn, mood in zip(read.turns, moods, strict=True)
        ]
        output = json.dumps({"id": recording.name, **read.to_dict(), "turns": turns}, ensure_ascii=False)
    else:
        output = "\n".join(_lines(read, moods))
    show(output)


def _lines(read: Call, moods: Sequence[Mood | None]) -> Iterator[str]:
    if read.customer:
        who = f"on the {read.customer} channel" if read.customer in BY_CHANNEL else f"the {read.customer} to speak"
        yield f"The customer is {who}. If not, use --customer."
    for spoken, turn, mood in zip(read.turns, read.conversation, moods, strict=True):
        minutes, seconds = divmod(int(spoken.start), 60)
        tone = typer.style(f"{spoken.tone or '':10}", fg=_TONE_COLOURS.get(spoken.tone or ""))
        yield f"{minutes:3}:{seconds:02} {tone} {timeline(Record({}, [turn], 'call'), [mood])}"
