"""moodline score"""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from moodline.cli.options import AsJson, Hindsight, Model
from moodline.cli.timeline import show, timeline
from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.mood import Mood
from moodline.transcripts import Record, read_transcripts
from moodline.transcripts.files import SUFFIXES

_FILE_SUFFIXES = (*SUFFIXES, ".xlsx", ".xls", ".yml", ".yaml", ".gz", ".zip")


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
    from moodline.scoring.parallel import ordered_map
    from moodline.scoring.scorer import Scorer

    records, scorer = _records(source, text), Scorer.load(model)

    def shown(record: Record) -> str:
        moods = scorer.score_turns(record.turns, hindsight=hindsight, explain=explain)
        return _json(record, moods) if as_json else timeline(record, moods)

    # A program on a pipe may wait for each answer before it writes more, so a pipe is not read ahead.
    piped = text is None and source in (None, "-") and not sys.stdin.seekable()
    for output in map(shown, records) if piped else ordered_map(shown, records):
        show(output)


def _records(source: str | None, text: str | None) -> Iterable[Record]:
    if text is None:
        if source is None and sys.stdin.isatty():
            raise MoodlineError('Give a text or a file, as in: moodline score "Where is my parcel?"')
        if source is None or source == "-" or os.path.exists(source):  # noqa: PTH110 (Path.exists fails on long texts)
            return read_transcripts(source or "-")
        if source.lower().endswith(_FILE_SUFFIXES) and (" " not in source or os.sep in source):
            raise MoodlineError(f"There is no file {Path(source)}. To score that as a message, use --text.")
    elif source is not None:
        raise MoodlineError("Give either --text or a file, not both.")
    return [Record.of({"turns": [{"speaker": CUSTOMER, "text": source if text is None else text}]}, "text")]


def _json(record: Record, moods: Sequence[Mood | None]) -> str:
    return json.dumps(record.with_moods(moods), ensure_ascii=False)
