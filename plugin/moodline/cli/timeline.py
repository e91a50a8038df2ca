"""Moods for people to read."""

import json
import re
from collections.abc import Sequence

import typer

from moodline.conversation import CUSTOMER
from moodline.mood import LEVELS, Explanation, Mood
from moodline.transcripts import Record

_COLOURS = dict(zip(LEVELS, ["bright_red", "red", None, "green", "bright_green"], strict=True))
_GAUGES = dict(zip(LEVELS, ["<<|  ", " <|  ", "  |  ", "  |> ", "  |>>"], strict=True))
_CONTROL = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_LONGEST = 160


def show(output: str) -> None:
    """A character that the terminal's encoding lacks is printed as an escape."""
    typer.echo(output, typer.get_text_stream("stdout", errors="backslashreplace"))


def show_json(fields: object) -> None:
    """One line, in UTF-8 whatever the terminal's encoding. A lone surrogate stays an escape."""
    typer.echo(json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace"))


def printable(text: object, longest: int = _LONGEST) -> str:
    """One line that cannot steer a terminal."""
    line = _CONTROL.sub(" ", str(text)[: 4 * longest]).strip()
    return line if len(line) <= longest else f"{line[: longest - 3]}..."


def timeline(record: Record, moods: Sequence[Mood | None]) -> str:
    """A line for each turn, under the conversation's id."""
    name = record.fields.get("id")
    lines = [] if name is None else [typer.style(printable(name), bold=True)]
    for turn, mood in zip(record.turns, moods, strict=True):
        if mood is None:
            lines.append(f"{'':26} {'moodline':8}  {printable(turn.text)}")
            continue
        gauge = typer.style(
            f"{_GAUGES[mood.label]} {round(mood.score, 2) + 0:+.2f} {mood.label:14}", fg=_COLOURS[mood.label]
        )
        notes = mood_notes(mood) if turn.speaker == CUSTOMER else ""
        lines.append(f"{gauge} {turn.speaker:8}  {printable(turn.text)}{notes}")
        if mood.explanation:
            lines.append(f"{'':37}{_reasons(mood.explanation)}")
    return "\n".join(lines) + "\n" * (len(moods) > 1)


def mood_notes(mood: Mood) -> str:
    notes = [mood.emotion] if mood.emotion and mood.emotion != "neutral" else []
    notes += [name for name, share in (mood.signals or {}).items() if share >= 0.5]
    if mood.forecast and mood.forecast.trend != "steady":
        notes.append(f"{mood.forecast.trend}, risk {mood.forecast.risk:.0%}")
    if not mood.language_supported:
        notes = [f"unsure: language {mood.language} is not supported"]
    return typer.style(f"  [{', '.join(notes)}]", dim=True) if notes else ""


def _reasons(explanation: Explanation) -> str:
    words = [f"{printable(word.text)} {word.weight:+.2f}" for word in explanation.words[:3]]
    turns = [f"turn {turn.turn + 1} {turn.weight:+.2f}" for turn in explanation.turns[:2]]
    return typer.style(f"weighed most: {', '.join(words + turns) or 'nothing'}", dim=True)
