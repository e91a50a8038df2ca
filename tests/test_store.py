import csv
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlite_utils
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conftest import moodline, rows, write_settings
from moodline.errors import StoreError
from moodline.handoff.desk import Desk
from moodline.handoff.operator import Operator
from moodline.store import tables
from moodline.store.entries import SessionStart
from moodline.store.erasure import expire
from moodline.store.turns import all_sessions, find_turn
from moodline.upkeep import start_upkeep
from servers import eventually
from stores import entries, label, losses
from turns import answered, escalated, mood, said


def busy_conversation(desk, name, text):
    operator = Operator(desk, "first")
    operator.beat()
    desk.hand_over(name, escalated(text), entries(name, SessionStart(time.time() - 1)))
    operator.take(name), operator.reply(name, f"About {text}")
    desk.record(entries(name, label(operator="first")))


def test_the_migrations_give_todays_tables_when_many_start_at_once(new_desk):
    desks = [new_desk() for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda desk: desk.database.migrate(), desks))
    with desks[0].database.read() as connection:
        own = {
            "compare_type": False,
            "include_name": lambda name, *_: name not in ("moodline_format", "sqlite_sequence"),
        }
        context = MigrationContext.configure(connection, opts=own)
        assert compare_metadata(context, tables.metadata) == []


def test_a_new_file_that_another_process_has_just_locked_is_waited_for(tmp_path):
    desk = Desk(write_settings(tmp_path, store={"url": "sqlite:///new.db"}))
    with closing(sqlite3.connect(desk.database.name, isolation_level=None)) as other, ThreadPoolExecutor(1) as thread:
        other.execute("BEGIN IMMEDIATE")
        opening = thread.submit(desk.standing, "a")
        time.sleep(0.3)
        other.execute("COMMIT")
        assert opening.result().handoff is None


def test_a_database_from_a_later_release_is_refused(new_desk):
    with new_desk().database.write() as connection:
        connection.exec_driver_sql("UPDATE moodline_format SET version_num = '9999'")
    with pytest.raises(StoreError, match="Upgrade Moodline"):
        new_desk().standing("a")


def test_replayed_events_make_no_duplicates(new_desk):
    desk = new_desk()
    events = entries("a", SessionStart(1), said(felt=mood()), answered(), label())
    desk.record(events), desk.record(events[1:] + events)
    assert [len(rows(desk, table)) for table in ("sessions", "turns", "corrections")] == [1, 2, 1]


def test_any_text_and_any_id_are_stored_and_found_again(new_desk):
    desk = new_desk()

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.text(st.characters(exclude_categories=["Nd"])), st.text(st.characters()), st.integers(1, 3000))
    def check(text, name, times):
        turn = said(text, mood(), slots={"raw": text})
        desk.record(entries(name * times, turn))
        with desk.database.read() as connection:
            found = find_turn(connection, name * times, turn.id)
        assert (found.text, found.mood) == (tables.storable(text), turn.mood)

    check()


def test_a_correction_keeps_its_sessions_history_and_the_newest_label_counts(new_desk):
    desk, old, start = new_desk(), said("Yesterday"), SessionStart(time.time())
    first, reply, second = said("Any news?"), answered("No."), said("Great.", mood(0.5))
    desk.record(entries("a", old, start, first, reply, second, said("Bye"), label("positive", turn=second.id)))
    desk.record(entries("a", label(turn=second.id, operator="first")))
    by_state = {row["state"]: row for row in rows(desk, "corrections")}
    assert [turn["text"] for turn in by_state["pending"]["history"]] == ["Any news?", "No.", "Great."]
    assert (by_state["pending"]["sentiment"], by_state["replaced"]["sentiment"]) == (["negative"], ["positive"])
    with desk.database.read() as connection:
        assert [len(turns) for _, turns in all_sessions(connection)] == [1, 4]


def test_forget_erases_everything_and_a_replay_does_not_bring_it_back(new_desk, tmp_path):
    desk, late = new_desk(handoff={"console": True, "webhook": "http://127.0.0.1:9/"}), said("gooseberry again")
    busy_conversation(desk, "gone-id", "gooseberry"), busy_conversation(desk, "stays", "plum")
    printed = moodline("forget", "gone-id", cwd=tmp_path).stdout
    assert all(words in printed for words in ("turns 2", "corrections 1", "tracker store"))
    desk.record(entries("gone-id", late))
    everything = str([rows(desk, table) for table in tables.metadata.tables])
    everything += str([path.read_bytes() for path in tmp_path.glob(".moodline/*.db*")])
    assert ["gooseberry" in everything, "gone-id" in everything, "plum" in everything] == [False, False, True]
    desk.record(entries("gone-id", said("A new visit")))
    assert "A new visit" in str(rows(desk, "turns"))


def test_old_conversations_expire_but_corrections_and_open_handoffs_do_not(new_desk):
    desk = new_desk(handoff={"console": True})
    busy_conversation(desk, "open", "one"), busy_conversation(desk, "over", "two")
    Operator(desk, "first").end("over", "closed")
    expire(desk.database, 3600)
    assert len(rows(desk, "turns")) == 4
    expire(desk.database, 0)
    for table in "turns", "sessions", "handoffs", "deliveries":
        assert {row["conversation"] for row in rows(desk, table)} == {"open"}
    assert len(rows(desk, "corrections")) == 2


def test_export_writes_flat_tables_in_which_text_stays_text(new_desk, tmp_path):
    desk, formula = new_desk(handoff={"console": True}), '=HYPERLINK("x");\n=2'
    busy_conversation(desk, "a", formula)
    desk.record(entries("a", said("later", mood(-0.5))))
    assert moodline("export", "out.db", cwd=tmp_path).stdout.endswith(
        "turns 3, moods 2, decisions 1, handoffs 1, corrections 1.\n"
    )
    assert next(sqlite_utils.Database(tmp_path / "out.db")["turns"].rows)["text"] == formula
    assert "already exists" in moodline("export", "out.db", cwd=tmp_path).stderr
    moodline("export", "--csv", "out", cwd=tmp_path)
    read = {p.stem: list(csv.DictReader(p.open(encoding="utf-8-sig", newline=""))) for p in tmp_path.glob("out/*")}
    assert (read["corrections"][0]["text"], read["moods"][1]["score"]) == (f"'{formula}", "-0.5")
    assert read["decisions"][0]["rule"] == read["handoffs"][0]["rule"] == "asked"


def test_commands_do_not_start_a_database_outside_a_project(tmp_path):
    assert "There is no database" in moodline("forget", "a", cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_forget_says_when_a_reader_keeps_the_text_on_disk_and_upkeep_finishes_the_job(tmp_path):
    desk = Desk(write_settings(tmp_path))
    desk.record(entries("a", said("gooseberry")))

    def is_on_disk():  # by another process, because closing a file here would drop this one's locks on it
        return subprocess.run(["grep", "-rq", "gooseberry", desk.settings.state]).returncode == 0

    with closing(sqlite3.connect(desk.database.name, isolation_level=None)) as reader:
        reader.execute("BEGIN"), reader.execute("SELECT * FROM turns").fetchall()
        done = moodline("forget", "a", cwd=tmp_path)
        assert (done.returncode, "still in SQLite's files" in done.stderr, is_on_disk()) == (1, True, True)
        reader.execute("COMMIT")
        jobs = start_upkeep(desk)
        eventually(lambda: not is_on_disk())
    for job in jobs:
        job.stop()


def test_a_webhook_or_a_reply_that_expires_unsent_is_counted(new_desk):
    desk = new_desk(handoff={"webhook": "http://127.0.0.1:9/"})
    busy_conversation(desk, "a", "one")
    Operator(desk, "first").end("a", "closed")
    expire(desk.database, 0)
    assert (losses(desk), rows(desk, "deliveries")) == ({"events": 0, "webhooks": 2, "replies": 1}, [])
