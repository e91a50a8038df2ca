"""Labelled transcripts as corrections."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.labels import parse_correction
from moodline.learning.rehearsal import Lesson
from moodline.mood import LEVELS
from moodline.store.corrections import HISTORY, correct_history
from moodline.store.database import Connection, Database
from moodline.store.entries import Correction
from moodline.store.erasure import erased_at
from moodline.store.tables import digest
from moodline.transcripts import Record
from moodline.transcripts.exported import CORRECTS

_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class _Exported(Lesson):
    """A correction that came out of a store, and labels the same `turn` when it goes back."""

    turn: str


def read_lessons(records: Iterable[Record], levels: int | None = None) -> tuple[list[Lesson], int]:
    """The labelled customer turns, and the number without a label.

    Where no label is a "very" one, the file is taken to have three `levels`, so "negative" allows "very_negative" too.
    """
    found: list[Lesson | None] = []
    start = ""
    for record in records:
        start = start or f" from {record.place} on"
        found += _lessons(record)
    lessons = [lesson for lesson in found if lesson]
    if not lessons:
        raise MoodlineError(f'No customer turn{start} has a label. Add a column "sentiment" with {", ".join(LEVELS)}.')
    if levels == 3 or (levels is None and not any(map(_shows_five_levels, lessons))):
        lessons = [replace(one, sentiment=parse_correction(list(one.sentiment), three_levels=True)) for one in lessons]
    return lessons, len(found) - len(lessons)


def _shows_five_levels(lesson: Lesson) -> bool:
    return isinstance(lesson, _Exported) or any("very" in level for level in lesson.sentiment)


def _lessons(record: Record) -> Iterator[Lesson | None]:
    given, labels = record.fields["turns"], record.labels()
    name = record.fields.get("id", given[0].get("id") if len(given) == 1 else None)
    name = f"feedback-{digest(json.dumps(record.turns))}" if name in (None, "") else str(name)
    if (corrects := record.fields.get(CORRECTS)) and labels and labels[-1].sentiment:
        yield _Exported(name, tuple(record.turns[-HISTORY:]), labels[-1].sentiment, str(corrects))
        return
    for place, (turn, fields) in enumerate(zip(record.turns, given, strict=True)):
        if turn.speaker != CUSTOMER or not turn.text.strip():
            continue
        if sentiment := labels[place].sentiment:
            yield Lesson(name, tuple(record.turns[max(0, place + 1 - HISTORY) : place + 1]), sentiment)
        elif "sentiment" not in fields and (label := str(fields.get("label") or "").strip()):
            raise MoodlineError(
                f'{record.place_of(place)}: "label" has no value "{label[:30]}". Use {", ".join(LEVELS)}.'
            )
        else:
            yield None


def store_lessons(database: Database, lessons: list[Lesson], operator: str | None) -> Counter[str]:
    """Counts those that were "new", "known" and "erased". In short transactions, so that handoffs get their turn."""
    # Of several labels for one turn only the last is stored, or each import would bring the others back for a moment.
    last = list({(one.conversation, _stored_turn(one) or one.turns): one for one in lessons}.values())
    counts = Counter(["known"] * (len(lessons) - len(last)))
    for start in range(0, len(last), _AT_ONCE):
        if start and database.is_sqlite:
            time.sleep(0.03)  # its waiting writers poll, and would never see the lock free
        some = last[start : start + _AT_ONCE]
        with database.write() as connection:
            erased = erased_at(connection, {lesson.conversation for lesson in some})
            counts.update("erased" if one.conversation in erased else _store(connection, one, operator) for one in some)
    return counts


def _store(connection: Connection, lesson: Lesson, operator: str | None) -> str:
    correction = Correction("", time.time(), lesson.sentiment, operator, _stored_turn(lesson))
    return "new" if correct_history(connection, lesson.conversation, correction, lesson.turns).is_new else "known"


def _stored_turn(lesson: Lesson) -> str | None:
    return lesson.turn if isinstance(lesson, _Exported) else None
