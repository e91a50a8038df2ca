"""A crowd, a database that hangs or comes back, a helpdesk that hangs, and two servers after one lock."""

import asyncio
import errno
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import httpx
import pytest
from rasa.core.lock_store import RedisLockStore

from conftest import long_chats, same, write_settings
from moodline import Scorer
from moodline.conversation import Turn
from moodline.errors import StoreError
from moodline.handoff import deliveries, outbox
from moodline.handoff.desk import Desk
from moodline.handoff.operator import Operator
from moodline.rasa import tickets
from moodline.rasa.deadlines import Deadline
from moodline.rasa.receipts import Receipts
from moodline.scoring.prompt import PromptScorer
from moodline.service import app, pulse
from moodline.service.service import Service
from moodline.store import tables
from moodline.versions.follower import Follower
from moodline.versions.shelf import Shelf
from servers import eventually, receiver, redis
from turns import escalated


def no_space(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A service in this process, and a client of it."""
    monkeypatch.setenv("MOODLINE_TOKEN", "token")
    service = Service(write_settings(tmp_path))
    options = {"base_url": "http://127.0.0.1", "headers": {"authorization": "Bearer token"}}
    yield service, httpx.AsyncClient(transport=httpx.ASGITransport(app.create_app(service)), **options)
    service.follower.stop()


def test_a_cold_conversation_is_read_while_the_loop_runs_and_is_not_waited_for_past_the_deadline(scorer, monkeypatch):
    turns = [Turn(turn["speaker"], turn["text"]) for part in long_chats(8) for turn in part]
    cold, may_read = Scorer.load(), threading.Event()
    prompt, score = PromptScorer(lambda: cold), cold.score
    monkeypatch.setattr(cold, "score", lambda asked: (asked != turns or may_read.wait(60)) and score(asked))
    asyncio.run(prompt.catch_up(turns, 0.05))
    assert not prompt.score(turns)[1]

    async def with_time_enough():
        asyncio.get_running_loop().call_later(0.05, may_read.set)
        await prompt.catch_up(turns, 30)

    asyncio.run(with_time_enough())
    mood, is_whole = prompt.score(turns)
    assert is_whole
    assert same(mood, scorer.score(turns))


def test_a_crowd_is_not_taken_for_a_database_that_is_down():
    async def crowd(deadline):
        return await asyncio.gather(*(deadline.run(lambda: time.sleep(0.04) or "answer") for _ in range(200)))

    assert asyncio.run(crowd(Deadline(1))) == ["answer"] * 200


def test_a_database_that_hangs_is_given_up_on_and_not_asked_again_until_it_answers():
    deadline, asked, answers = Deadline(0.5), [], threading.Event()
    for _ in range(3):
        with pytest.raises(StoreError):
            asyncio.run(deadline.run(lambda: asked.append(1) or answers.wait(60)))
    answers.set()
    assert asked == [1]


def test_a_server_that_lets_go_of_a_conversation_does_not_erase_anothers_ticket(monkeypatch):
    monkeypatch.setattr(tickets, "_LIFETIME", 60)
    tickets.make_atomic()
    with redis("password") as port, ThreadPoolExecutor(1) as other_server:
        leaving, coming = (RedisLockStore("127.0.0.1", port, password="password") for _ in range(2))
        ticket, save, asked = leaving.issue_ticket("a"), leaving.save_lock, []

        def save_late(lock):
            asked.append(other_server.submit(coming.issue_ticket, "a"))
            wait(asked, 0.3)
            save(lock)

        monkeypatch.setattr(leaving, "save_lock", save_late)
        leaving.cleanup("a", ticket)
        issued = asked[0].result()
        assert not coming.get_lock("a").is_locked(issued)


def test_a_reply_that_went_out_just_before_an_outage_is_not_sent_again_after_it(postgres, tmp_path, monkeypatch):
    monkeypatch.setattr(deliveries, "LEASE", 0)
    monkeypatch.setattr("moodline.handoff.desk._GRACE", 600)
    settings = write_settings(tmp_path, handoff={"console": True}, store={"url": postgres.new_database()})
    sender, other, newly_started = Desk(settings), Desk(settings), Desk(settings)
    Operator(sender, "first").beat(), sender.hand_over("a", escalated(), []), Operator(sender, "first").take("a")
    (delivery,), receipts = sender.standing("a").unsent, Receipts(sender)
    assert sender.claim("a", delivery.id)
    assert newly_started.claim("a", delivery.id), "without an outage, a claim that has run out is a dead server's"
    with postgres.stopped():
        receipts.add(delivery, [delivery])
        with pytest.raises(StoreError):
            other.fresh_unsent("rasa")
    assert not other.claim("a", delivery.id)
    eventually(lambda: not other.standing("a").unsent)
    receipts.close()


@pytest.mark.parametrize("drop", [b"", b"x"], ids=["says nothing", "answers drop by drop"])
def test_a_helpdesk_that_hangs_is_left_and_gets_its_webhook_later(tmp_path, monkeypatch, drop):
    def hang(listening):
        with suppress(OSError), listening.accept()[0] as caller:
            caller.sendall(b"HTTP/1.1 200 OK\r\nendless: ")
            while not has_left.wait(0.05):
                caller.sendall(drop)

    has_left = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listening, monkeypatch.context() as patch:
        patch.setattr(outbox, "TIMEOUT", 0.5)
        port = listening.getsockname()[1]
        desk = Desk(write_settings(tmp_path, handoff={"webhook": f"http://127.0.0.1:{port}/"}))
        desk.hand_over("a", escalated(), [])
        threading.Thread(target=hang, args=[listening], daemon=True).start()
        sending = threading.Thread(target=outbox.send_due, args=[desk.database, desk.settings], daemon=True)
        sending.start()
        eventually(lambda: not sending.is_alive(), 60)
        has_left.set()
    with desk.database.write() as connection:
        connection.execute(tables.outbox.update().values(due=1))
    with receiver(port) as helpdesk:
        outbox.send_due(desk.database, desk.settings)
    assert [body["type"] for body in helpdesk.bodies()] == ["handoff.opened"]


def test_requests_do_not_pile_up_behind_a_database_that_hangs(served, monkeypatch):
    (service, bot), answers = served, threading.Event()
    monkeypatch.setattr(app, "MAX_WAIT", 0.2)
    monkeypatch.setattr(service.desk, "fresh_unsent", lambda _: answers.wait(60) and [])

    async def crowd():
        asking = [asyncio.create_task(bot.get("/v1/deliveries")) for _ in range(40)]
        (refused, *_), _ = await asyncio.wait(asking, return_when=asyncio.FIRST_COMPLETED)
        scored = await bot.post("/v1/analyze", json={"text": "Hello"})
        answers.set()
        return refused.result(), scored, {response.status_code for response in await asyncio.gather(*asking)}

    refused, scored, statuses = asyncio.run(crowd())
    assert (refused.status_code, scored.status_code, statuses) == (503, 200, {200, 503})


def test_health_says_degraded_while_the_database_hangs_and_ok_once_it_answers(served, monkeypatch):
    (service, bot), answers, asked = served, threading.Event(), []
    with monkeypatch.context() as patch:
        patch.setattr(pulse, "PATIENCE", 0.2)
        patch.setattr(service.desk, "standing", lambda _: asked.append(1) or answers.wait(60))
        said = [asyncio.run(bot.get("/health")).json()["status"] for _ in range(3)]
    answers.set()
    assert (said, asked) == (["degraded"] * 3, [1])
    eventually(lambda: asyncio.run(bot.get("/health")).json()["status"] == "ok", 60)


def test_an_upload_to_a_full_disk_is_to_be_sent_again(served, monkeypatch):
    monkeypatch.setattr(app.tempfile, "TemporaryFile", no_space)
    refused = asyncio.run(served[1].post("/v1/calls", content=b"RIFF"))
    assert (refused.status_code, refused.json()) == (503, {"error": "The service's disk is full."})


def test_a_server_with_no_room_to_unpack_the_active_version_starts_on_the_base(tmp_path, monkeypatch):
    monkeypatch.setattr(Shelf, "active_folder", no_space)
    follower = Follower(Shelf(write_settings(tmp_path)))
    follower.stop()
    assert follower.scorer.score("Hello").model.startswith("base")
