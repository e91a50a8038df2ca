import csv

import pytest

from conftest import rows, write_settings
from moodline import MoodlineError, Turn
from moodline.handoff.desk import Desk
from moodline.learning.rehearsal import Lesson
from moodline.store.corrections import withdraw
from moodline.store.export import export
from moodline.transcripts import read_transcripts
from moodline.versions.importing import read_lessons, store_lessons

TEXTS = ["=1+1", "+49 30", "- late", "@shop", "\tby tab", "\rby return", "'=quoted", " =1 ", " spaced ", 'a;"b"\r\nc']
GREETING = (Turn("customer", "hi"), Turn("agent", "Hello", "bot"))


def new_store(folder):
    folder.mkdir()
    return Desk(write_settings(folder))


def imported(desk, path):
    return store_lessons(desk.database, read_lessons(read_transcripts(path))[0], None)


def in_force(desk):
    kept = [row for row in rows(desk, "corrections") if row["state"] == "pending"]
    return [(row["conversation"], row["turn"], row["history"], row["sentiment"]) for row in kept]


@pytest.fixture
def exported(tmp_path):
    """A store, of whose corrections the last is withdrawn, and the sheet that it was exported to."""
    desk = new_store(tmp_path / "first")
    lessons = [Lesson("+4930", (*GREETING, Turn("customer", text)), ("negative",)) for text in [*TEXTS, "a slip"]]
    store_lessons(desk.database, lessons, None)
    with desk.database.write() as connection:
        withdraw(connection, [len(lessons)])
    export(desk.database, tmp_path / "out", as_csv=True)
    return desk, tmp_path / "out/corrections.csv"


def test_exported_corrections_stay_text_and_come_back_unchanged(exported, tmp_path):
    (desk, sheet), other = exported, new_store(tmp_path / "second")
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        assert not [cell for row in csv.reader(stream) for cell in row if cell.startswith((*"=+-@\t\r", " ="))]
    assert imported(desk, sheet) == {"known": len(TEXTS)}
    assert imported(other, sheet) == {"new": len(TEXTS)}
    assert in_force(other) == in_force(desk)
    assert [history[-1]["text"] for _, _, history, _ in in_force(other)] == TEXTS


def test_a_label_that_was_changed_in_the_sheet_replaces_the_stored_one(exported):
    desk, sheet = exported
    sheet.write_bytes(sheet.read_bytes().replace(b'"negative"', b'"Neutral"', 1))
    assert imported(desk, sheet) == {"new": 1, "known": len(TEXTS) - 1}
    assert [sentiment for *_, sentiment in in_force(desk)] == [["negative"]] * (len(TEXTS) - 1) + [["neutral"]]


def test_a_history_that_was_cut_short_is_refused(exported):
    desk, sheet = exported
    sheet.write_bytes(sheet.read_bytes().replace(b"}]", b"", 1))
    with pytest.raises(MoodlineError, match='line 2: "history" is not as it was exported'):
        imported(desk, sheet)


def test_a_sheet_that_labels_a_text_twice_keeps_the_last_and_adds_nothing_the_second_time(tmp_path):
    desk, sheet = new_store(tmp_path / "store"), tmp_path / "labels.csv"
    sheet.write_text("text,sentiment\nfine,positive\nfine,neutral\n")
    assert [imported(desk, sheet), imported(desk, sheet)] == [{"new": 1, "known": 1}, {"known": 2}]
    assert [sentiment for *_, sentiment in in_force(desk)] == [["neutral"]]
