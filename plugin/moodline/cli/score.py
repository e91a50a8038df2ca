"""moodline score"""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from moodline.cli.options import AsJson, Hindsight, Model
from moodline.cli.timeline import show, show_json, timeline
from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.transcripts import Record, read_transcripts
from moodline.transcripts.files import KNOWN_SUFFIXES


def score(
    source: Annotated[
        str | None, typer.Argument(metavar="[TEXT|FILE]", help="A message, a transcript, or - for standard input.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="A message, even if it looks like the name of a file.")] = None,
    as_json: AsJson = False,
    hindsight: Hindsight = False,
    explain: Annotated[bool, typer.Option("--explain", help="Name the words and turns that weighed most.")] = False,
    model: Model = None,
) -> None:
    """Score a message, or every turn of a transcript.

    A transcript is JSON Lines, JSON, CSV with conversation, speaker and text columns, or a Rasa tracker.
    """
    from moodline.evaluation import scored
    from moodline.scoring.scorer import Scorer

    records, scorer = _records(source, text), Scorer.load(model)

    # A program on a pipe may wait for each answer before it writes more, so a pipe is not read ahead.
    piped = text is None and source in (None, "-") and not sys.stdin.seekable()
    for record, moods in scored(scorer, records, hindsight=hindsight, explain=explain, ahead=not piped):
        if as_json:
            show_json(record.with_moods(moods))
        else:
            show(timeline(record, moods))


def _records(source: str | None, text: str | None) -> Iterable[Record]:
    if text is None:
        if source is None and sys.stdin.isatty():
            raise MoodlineError('Give a text or a file, as in: moodline score "Where is my parcel?"')
        if source is None or source == "-" or os.path.exists(source):  # noqa: PTH110 (Path.exists fails on long texts)
            return read_transcripts(source or "-")
        if source.lower().endswith(KNOWN_SUFFIXES) and (" " not in source or os.sep in source):
            raise MoodlineError(f"There is no file {Path(source)}. To score that as a message, use --text.")
    elif source is not None:
        raise MoodlineError("Give either --text or a file, not both.")
    return [Record.of({"turns": [{"speaker": CUSTOMER, "text": source if text is None else text}]}, "text")]
