"""moodline replay"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from moodline.cli.options import AsJson, Model, SettingsFile
from moodline.cli.stored import open_desk
from moodline.cli.tally import Tally
from moodline.cli.timeline import show
from moodline.decision import Decision
from moodline.errors import MoodlineError
from moodline.logged import LoggedTurn
from moodline.transcripts import Record, read_transcripts

Session = tuple[dict[str, Any], list[LoggedTurn]]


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
    for fields, turns in _scored(transcripts, model, settings) if transcripts else _stored(settings):
        decisions, others = list(rules.replay(turns)), list(changed.replay(turns)) if changed else None
        if as_json:
            _put(fields["turns"], "decision", decisions)
            if others is not None:
                _put(fields["turns"], "compared", others)
            show(json.dumps(fields, ensure_ascii=False))
        else:
            tally.add(fields.get("id"), turns, decisions, others)
    if not as_json:
        show("\n".join(tally.lines()))


def _put(turns: list[dict[str, Any]], key: str, decisions: list[Decision | None]) -> None:
    for turn, decision in zip(turns, decisions, strict=True):
        turn.pop(key, None)
        if decision:
            turn[key] = decision.to_dict()


def _scored(transcripts: list[Path], model: Path | None, settings: Path | None) -> Iterator[Session]:
    from moodline.scoring.parallel import ordered_map
    from moodline.scoring.scorer import Scorer

    if settings and not model:
        from moodline.versions.shelf import active_folder

        model = active_folder(settings)
    scorer = Scorer.load(model)

    def scored(record: Record) -> Session:
        moods = scorer.score_turns(record.turns)
        return record.with_moods(moods), record.logged(moods)

    return ordered_map(scored, (record for path in transcripts for record in read_transcripts(path)))


def _stored(settings: Path | None) -> Iterator[Session]:
    from moodline.store.turns import all_sessions

    with open_desk(settings).database.read() as connection:
        for conversation, turns in all_sessions(connection):
            yield {"id": conversation, "turns": [turn.to_dict() for turn in turns]}, turns
