"""Two Rasa servers with the Redis lock store and the PostgreSQL tracker store, and no shared disk."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from bots import ANGRY, PERSON, say, serving, socket_of
from conftest import rows, same, write_settings
from moodline.handoff.desk import Desk
from moodline.handoff.operator import Operator
from moodline.rasa.holding import POLL
from servers import eventually, free_port, needs


@pytest.fixture(scope="module")
def replicas(shop, postgres, tmp_path_factory):
    """Both servers' addresses, and an operator who is present."""
    redis, store, urls = free_port(), {"url": postgres.new_database()}, []
    endpoints = {
        "event_broker": {"type": "moodline.rasa.MoodListener"},
        "lock_store": {"type": "redis", "url": "127.0.0.1", "port": redis, "db": 0},
        "tracker_store": {"type": "SQL", "url": postgres.new_database()},
    }
    channels = {"rest": None, "socketio": {"session_persistence": True}, "moodline.rasa.MoodChannel": None}
    with ExitStack() as stack:
        command = [needs("redis-server"), "--bind", "127.0.0.1", "--port", str(redis), "--save", ""]
        stack.callback(stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL)).kill)
        for _ in range(2):
            folder = tmp_path_factory.mktemp("replica")
            desk = Desk(write_settings(folder, handoff={"console": True, "heartbeat": "1h"}, store=store))
            (folder / "endpoints.yml").write_text(json.dumps(endpoints))
            (folder / "credentials.yml").write_text(json.dumps(channels))
            urls.append(stack.enter_context(serving(folder, shop / "models/moodline.tar.gz")))
        operator = Operator(desk, "first")
        operator.beat()
        yield urls, desk, operator


def test_a_conversation_that_hops_gets_the_same_moods_and_decisions(replicas):
    urls, desk, _ = replicas
    for number, text in enumerate(["hello", ANGRY, "track my order", "still useless", "55120", "great, thanks"]):
        say(urls[0], "stays", text), say(urls[number % 2], "hops", text)

    def stored(name):
        own = [row for row in rows(desk, "turns") if row["conversation"] == name and row["mood"]]
        return [[row["mood"], row["rule"] or ""] for row in sorted(own, key=lambda row: row["time"])]

    eventually(lambda: len(stored("stays")) == len(stored("hops")) == 6)
    assert same(stored("hops"), stored("stays"))


def test_one_handoff_and_each_reply_once_wherever_the_customer_writes(replicas):
    urls, desk, operator = replicas
    with ThreadPoolExecutor(4) as threads:
        assert sum(map(len, threads.map(lambda url: say(url, "both", PERSON), urls * 2))) == 1
        operator.take("both"), operator.reply("both", "One"), time.sleep(1), operator.end("both", "returned")
        heard = [text for replies in threads.map(lambda url: say(url, "both", POLL), urls * 2) for text in replies]
    assert (len(heard), heard[1]) == (3, "One")
    assert say(urls[1], "both", "/nlu_fallback")[0].startswith("Sorry, I didn't")
    assert say(urls[0], "both", "/ping") == ["Pong."]
    assert [row["conversation"] for row in rows(desk, "handoffs")].count("both") == 1


def test_a_reply_goes_out_from_the_server_that_holds_the_socket(replicas):
    urls, _, operator = replicas
    with socket_of(urls[0], "moves") as (write, hear):
        write(PERSON), hear(), operator.take("moves"), hear()
    with socket_of(urls[1], "moves") as (_, hear):
        operator.reply("moves", "One"), operator.reply("moves", "Two")
        assert [hear(), hear()] == ["One", "Two"]
        time.sleep(1)
