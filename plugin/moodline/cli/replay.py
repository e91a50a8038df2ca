"""moodline replay"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from moodline.cli.options import AsJson, Model, SettingsFile
from moodline.cli.stored import open_desk
from moodline.cli.tally import Tally
from moodline.cli.timeline import show, show_json
from moodline.decision import Decision
from moodline.errors import MoodlineError
from moodline.logged import LoggedTurn
from moodline.transcripts import read_all

# A session's id, its turns, and what makes its JSON, which costs too much to make unasked.
Session = tuple[object, list[LoggedTurn], Callable[[], dict[str, Any]]]


def replay(
    transcripts: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Transcripts, or - for standard input. With none, the store."),
    ] = None,
    compare: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Changed settings: show what they would do differently.")
    ] = None,
    as_json: AsJson = False,
    settings: SettingsFile = None,
    model: Model = None,
) -> None:
    """Run the rules over past conversations, and show how often and where each fires."""
    from moodline.settings import Settings

    rules, changed = Settings.load(settings).rules, Settings.load(compare).rules if compare else None
    if model and not transcripts:
        raise MoodlineError("The store is replayed with the moods that it has, so leave out --model.")
    tally = Tally(rules, changed)
    for name, turns, to_dict in _scored(transcripts, model, settings) if transcripts else _stored(settings):
        decisions, others = list(rules.replay(turns)), list(changed.replay(turns)) if changed else None
        if as_json:
            fields = to_dict()
            _put(fields["turns"], "decision", decisions)
            if others is not None:
                _put(fields["turns"], "compared", others)
            show_json(fields)
        else:
            tally.add(name, turns, decisions, others)
    if not as_json:
        show("\n".join(tally.lines()))


def _put(turns: list[dict[str, Any]], key: str, decisions: list[Decision | None]) -> None:
    for turn, decision in zip(turns, decisions, strict=True):
        turn.pop(key, None)
        if decision:
            turn[key] = decision.to_dict()


def _scored(transcripts: list[Path], model: Path | None, settings: Path | None) -> Iterator[Session]:
    from moodline.evaluation import scored
    from moodline.scoring.scorer import Scorer

    if settings and not model:
        from moodline.versions.shelf import active_folder

        model = active_folder(settings)
    for record, moods in scored(Scorer.load(model), read_all(transcripts)):
        yield record.fields.get("id"), record.logged(moods), partial(record.with_moods, moods)


def _stored(settings: Path | None) -> Iterator[Session]:
    from moodline.store.turns import all_sessions

    with open_desk(settings).database.read() as connection:
        for conversation, turns in all_sessions(connection):
            yield conversation, turns, partial(_stored_fields, conversation, turns)


def _stored_fields(conversation: str, turns: list[LoggedTurn]) -> dict[str, Any]:
    return {"id": conversation, "turns": [turn.to_dict() for turn in turns]}
