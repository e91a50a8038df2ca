"""Each of Rasa's turns is stored or counted, whatever happens to the database, the disk or the process."""

import gc
import subprocess
import sys
import threading
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from conftest import rows, write_settings
from moodline.errors import StoreError
from moodline.handoff.desk import Desk
from moodline.store.entries import Entry
from moodline.store.recorder import Recorder, recover
from moodline.store.spool import Spool, left_behind
from servers import eventually
from stores import entries, label, losses
from turns import mood, said

KILLED = """
import sys, time
from pathlib import Path
from moodline.store.recorder import Recorder
from stores import entries, label
from turns import said

recorder = Recorder(lambda *_: time.sleep(600), Path(sys.argv[1]), capacity=5000)
for entry in entries("a", *(said(f"gooseberry {number}") for number in range(100))):
    recorder.put(entry)
recorder.keep(entries("a", said("to be corrected"), label()))
print("acknowledged", flush=True)
time.sleep(600)
"""


@pytest.fixture
def desk(tmp_path):
    return Desk(write_settings(tmp_path))


@contextmanager
def during_an_outage(desk, **options):
    """A recorder whose database comes back, and gets all that it has, when the block ends."""
    is_back = threading.Event()

    def save(*arguments):
        if not is_back.is_set():
            raise StoreError("The database is down.")
        desk.record(*arguments)

    recorder = Recorder(save, desk.settings.state, **options)
    yield recorder
    is_back.set()
    recorder.close()


@contextmanager
def doomed_server(desk):
    """A process whose database hangs and whose queue has overflowed. It ends by kill -9."""
    command = [sys.executable, "-c", KILLED, desk.settings.state]
    with subprocess.Popen(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "acknowledged\n"
            yield
        finally:
            process.kill()


def spooled(desk):
    return b"".join(path.read_bytes() for path in desk.settings.state.glob("spool-*/*"))


def test_what_a_killed_server_had_queued_or_dropped_is_stored_or_counted_at_the_next_start(new_desk):
    desk = new_desk()
    with doomed_server(desk):
        pass
    Recorder(desk.record, desk.settings.state).close()
    (correction,), dropped = rows(desk, "corrections"), losses(desk)["events"]
    assert (len(rows(desk, "turns")) + dropped, correction["history"][-1]["text"]) == (101, "to be corrected")
    assert 0 < dropped < 100
    assert not list(desk.settings.state.glob("spool-*/*"))


def test_a_living_servers_queue_is_left_alone_and_a_dead_ones_is_reached_by_forget(desk):
    with doomed_server(desk):
        recover(desk.record, desk.settings.state)
        assert "gooseberry" not in str(rows(desk, "turns"))
        assert b"gooseberry" in spooled(desk)
    desk.forget("a")
    assert (spooled(desk), rows(desk, "turns")) == (b"", [])


def test_drops_are_counted_once_when_a_commit_is_not_confirmed(desk):
    def cut_off(batch, dropped):
        desk.record(batch, dropped)
        if dropped:
            raise StoreError("The connection broke after the commit.")

    recorder = Recorder(cut_off, desk.settings.state, capacity=10)
    recorder.put(Entry("a", said()))
    recorder.close()
    recover(desk.record, desk.settings.state)
    assert losses(desk)["events"] == 1


def test_memory_stays_flat_however_long_the_database_is_down(desk):
    def after(count):
        for _ in range(count):
            recorder.put(Entry("a", said(felt=mood())))
        gc.collect()
        return tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/moodline/store/*")])

    with during_an_outage(desk, capacity=20_000) as recorder:
        tracemalloc.start()
        first, second = after(100), after(2000)
        tracemalloc.stop()
    assert sum(change.size_diff for change in second.compare_to(first, "filename")) < 100_000
    assert len(rows(desk, "turns")) + losses(desk)["events"] == 2100


def test_turns_and_corrections_outlast_a_full_disk(desk):
    pages = [1]
    desk.database.migrate()
    limit = "PRAGMA max_page_count={}"
    sa.event.listen(desk.database._engine, "checkout", lambda raw, *_: raw.execute(limit.format(*pages)).fetchall())
    recorder = Recorder(desk.record, desk.settings.state)
    (queue,) = desk.settings.state.glob("spool-*/*.queue")
    size = queue.stat().st_size
    recorder.put(Entry("a", said("gooseberry " * 1000))), recorder.keep(entries("a", label()))
    with pytest.raises(StoreError, match="disk is full"):
        recorder.flush()
    assert (queue.stat().st_size, list(queue.parent.glob("*.json")), b"gooseberry" in spooled(desk)) == (size, [], True)
    pages[0] = 100_000
    recorder.flush()
    assert (len(rows(desk, "corrections")), losses(desk)["events"], b"gooseberry" in spooled(desk)) == (1, 0, False)
    recorder.close()


def test_without_a_folder_to_write_in_turns_are_still_stored_or_counted(desk, caplog):
    desk.database.migrate()
    (desk.settings.state / "spool-1").write_text("a file in its place")
    with during_an_outage(desk, capacity=1000) as recorder:
        recorder.put(Entry("a", said()))
        recorder.keep(entries("a", said("long " * 200), label()))
    assert (len(rows(desk, "turns")), losses(desk)["events"]) == (1, 2)
    assert caplog.text.count("would not outlive this process") == 1


@given(st.lists(st.text(max_size=100) | st.integers(1, 3), min_size=10))
def test_the_file_has_what_is_queued_in_order_however_the_ring_has_turned(tmp_path_factory, steps):
    state, queued = tmp_path_factory.mktemp("state"), []
    spool = Spool(state, 1000)
    spool.open()
    for step in steps:
        if isinstance(step, int):
            spool.remove(len(queued[:step]))
            del queued[:step]
        elif spool.append(new := entries("a", said(step, time=1.0, id="turn"))):
            queued += new
    spool.close(is_stored=False)
    assert [(found, dropped.total) for found, dropped in left_behind(state)] == [(queued, 0)]


def test_a_line_that_was_cut_short_is_counted_and_the_others_are_stored(desk):
    spool = Spool(desk.settings.state, 1000)
    spool.open(), spool.append(entries("a", said("whole"), said("torn"))), spool.close(is_stored=False)
    (queue,) = desk.settings.state.glob("spool-*/*.queue")
    queue.write_bytes(queue.read_bytes().partition(b"torn")[0])
    recover(desk.record, desk.settings.state)
    assert ([row["text"] for row in rows(desk, "turns")], losses(desk)["events"]) == (["whole"], 1)


def test_an_entry_that_cannot_be_stored_does_not_hold_up_the_others(new_desk):
    desk = new_desk()
    with during_an_outage(desk) as recorder:
        for entry in entries("a", said(), label(turn="no such turn"), said()):
            recorder.put(entry)
    assert (len(rows(desk, "turns")), rows(desk, "corrections"), losses(desk)["events"]) == (2, [], 1)


def test_turns_queued_while_postgresql_is_down_arrive_when_it_is_back(postgres, tmp_path):
    desk = Desk(write_settings(tmp_path, store={"url": postgres.new_database()}))
    desk.record(entries("a", said()))
    recorder = Recorder(desk.record, desk.settings.state)
    with postgres.stopped():
        recorder.put(Entry("a", said()))
        with pytest.raises(StoreError):
            recorder.flush()
    eventually(lambda: len(rows(desk, "turns")) == 2)
    recorder.close()
