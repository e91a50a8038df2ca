"""One conversation of a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from moodline.conversation import Turn, parse_turns
from moodline.errors import MoodlineError, located
from moodline.labels import Labels, parse_labels
from moodline.logged import LoggedTurn
from moodline.mood import Mood

# A message's place in its file, and its fields.
Row = tuple[str, dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Record:
    """`fields` is the conversation as it was given, `turns` its checked turns, and `place` where it was found.

    Turns that were gathered from rows have `row_places` of their own.
    """

    fields: dict[str, Any]
    turns: list[Turn]
    place: str
    row_places: Sequence[str] = ()

    @classmethod
    def of(cls, fields: dict[str, Any], place: str, row_places: Sequence[str] = ()) -> "Record":
        with located(place):
            turns = parse_turns(fields)
            if turns and not any("text" in turn for turn in fields["turns"]):
                raise MoodlineError('no turn has a "text". Give each turn a "speaker" and a "text".')
        return cls(fields, turns, place, row_places)

    def place_of(self, turn: int) -> str:
        """Where a turn, counted from 0, was found."""
        return f"{self.row_places[turn] if self.row_places else self.place}, turn {turn + 1}"

    def with_moods(self, moods: Sequence[Mood | None]) -> dict[str, Any]:
        """The conversation as it was given, with a mood on each turn."""
        given = zip(self.fields["turns"], moods, strict=True)
        return {**self.fields, "turns": [{**turn, "mood": mood and mood.to_dict()} for turn, mood in given]}

    def logged(self, moods: Sequence[Mood | None]) -> list[LoggedTurn]:
        """The turns as rules read them."""
        return [LoggedTurn.of(*parts) for parts in zip(self.turns, self.fields["turns"], moods, strict=True)]

    def labels(self) -> list[Labels]:
        """Each turn's labels."""
        labels = []
        for number, turn in enumerate(self.fields["turns"]):
            with located(self.place_of(number)):
                labels.append(parse_labels(turn))
        return labels
