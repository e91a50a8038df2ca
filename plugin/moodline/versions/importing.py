"""Labelled transcripts as corrections."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.labels import parse_correction
from moodline.learning.rehearsal import Lesson
from moodline.mood import LEVELS
from moodline.store.corrections import HISTORY, correct_history
from moodline.store.database import Database
from moodline.store.entries import Correction
from moodline.store.erasure import erased_at
from moodline.store.tables import digest
from moodline.transcripts import Record

_AT_ONCE = 100


def read_lessons(records: Iterable[Record], levels: int | None = None) -> tuple[list[Lesson], int]:
    """The labelled customer turns, and the number without a label.

    Where no label is a "very" one, the file is taken to have three `levels`, so "negative" allows "very_negative" too.
    """
    found = [lesson for record in records for lesson in _lessons(record)]
    lessons = [lesson for lesson in found if lesson]
    if not lessons:
        raise MoodlineError(f'No customer turn has a label. Add a column "sentiment" with {", ".join(LEVELS)}.')
    if levels == 3 or (levels is None and not any("very" in level for one in lessons for level in one.sentiment)):
        lessons = [replace(one, sentiment=parse_correction(list(one.sentiment), three_levels=True)) for one in lessons]
    return lessons, len(found) - len(lessons)


def _lessons(record: Record) -> Iterator[Lesson | None]:
    given = record.fields["turns"]
    name = record.fields.get("id", given[0].get("id") if len(given) == 1 else None)
    name = f"feedback-{digest(json.dumps(record.turns))}" if name in (None, "") else str(name)
    for place, (turn, fields, labels) in enumerate(zip(record.turns, given, record.labels(), strict=True)):
        if turn.speaker != CUSTOMER or not turn.text.strip():
            continue
        if not labels.sentiment and "sentiment" not in fields and str(fields.get("label") or "").strip():
            where = f"{record.place}, turn {place + 1}"
            raise MoodlineError(
                f'{where}: "label" has no value "{str(fields["label"])[:30]}". Use {", ".join(LEVELS)}.'
            )
        history = tuple(record.turns[max(0, place + 1 - HISTORY) : place + 1])
        yield Lesson(name, history, labels.sentiment) if labels.sentiment else None


def store_lessons(database: Database, lessons: list[Lesson], operator: str | None) -> Counter[str]:
    """Counts those that were "new", "known" and "erased". In short transactions, so that handoffs get their turn."""
    counts: Counter[str] = Counter()
    for start in range(0, len(lessons), _AT_ONCE):
        some = lessons[start : start + _AT_ONCE]
        with database.write() as connection:
            erased = erased_at(connection, {lesson.conversation for lesson in some})
            for lesson in some:
                if lesson.conversation in erased:
                    counts["erased"] += 1
                    continue
                correction = Correction("", time.time(), lesson.sentiment, operator)
                saved = correct_history(connection, lesson.conversation, correction, lesson.turns)
                counts["new" if saved.is_new else "known"] += 1
        time.sleep(0.03)  # SQLite's waiting writers poll, and would never see the lock free
    return counts
