"""The plugin in a real `rasa run`, with operators on the command line."""

import json
import shutil
import subprocess
import time

import pytest
import requests

import bots
from bots import PERSON, say, serving, socket_of
from conftest import moodline, program, rows, write_settings
from moodline.handoff.desk import Desk
from moodline.handoff.operator import Operator
from servers import eventually, free_port, receiver


@pytest.fixture(scope="module")
def callback_port():
    return free_port()


@pytest.fixture(scope="module")
def folder(shop, tmp_path_factory, callback_port):
    folder = bots.plain_shop(tmp_path_factory.mktemp("served") / "shop")
    shutil.copy(shop / "models/moodline.tar.gz", folder)
    (folder / "endpoints.yml").write_text("event_broker:\n  type: file\n  path: events.log\n")
    channels = f"rest:\nsocketio:\n  session_persistence: true\ncallback:\n  url: http://127.0.0.1:{callback_port}/\n"
    (folder / "credentials.yml").write_text(channels)
    bots.add_moodline(folder)
    return folder


@pytest.fixture(scope="module")
def desk(folder):
    return Desk(write_settings(folder, handoff={"console": True, "heartbeat": "10m", "wait": "10m"}))


@pytest.fixture(scope="module")
def url(folder, desk):
    with serving(folder, "moodline.tar.gz", "--enable-api") as url:
        yield url


def command(folder, *arguments):
    done = moodline("handoff", *arguments, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


def tracker(url, sender):
    return requests.get(f"{url}/conversations/{sender}/tracker", timeout=60).json()


def test_the_command_line_takes_replies_and_returns_over_a_socket(url, folder, desk):
    watch = [program("moodline"), "handoff", "watch"]
    with subprocess.Popen(watch, cwd=folder, stdout=subprocess.PIPE, text=True) as watching:
        try:
            assert "is present" in watching.stdout.readline()
            with socket_of(url, "on-socket") as (write, hear):
                write(PERSON)
                assert "cancel" in hear()
                assert watching.stdout.readline().startswith("on-socket  waiting")
                assert json.loads(command(folder, "list", "--json"))["decision"]["rule"] == "asks_for_a_person"
                command(folder, "take", "on-socket"), command(folder, "reply", "on-socket", "Hello, I am here.")
                assert [hear(), hear()][1] == "Hello, I am here."
                write("my lamp is broken")
                eventually(lambda: "my lamp is broken" in command(folder, "show", "on-socket"))
                command(folder, "return", "on-socket")
                assert "assistant" in hear()
                write("/ping")
                assert hear() == "Pong."
        finally:
            watching.kill()


def test_replies_wait_for_a_socket_that_comes_back(url, desk):
    operator = Operator(desk, "first")
    operator.beat()
    with socket_of(url, "comes-back") as (write, hear):
        write(PERSON), hear(), operator.take("comes-back"), hear()
    time.sleep(0.5)
    operator.reply("comes-back", "One"), operator.reply("comes-back", "Two")
    eventually(lambda: [event["event"] for event in tracker(url, "comes-back")["events"]].count("agent") == 2)
    with socket_of(url, "comes-back") as (_, hear):
        assert [hear(), hear()] == ["One", "Two"]


def test_replies_reach_a_callback_once_and_in_order_after_it_was_down(url, desk, callback_port):
    operator = Operator(desk, "first")
    operator.beat()
    with receiver(callback_port):
        requests.post(f"{url}/webhooks/callback/webhook", json={"sender": "called", "message": PERSON}, timeout=60)
    operator.take("called")
    for number in range(5):
        operator.reply("called", str(number))
    time.sleep(1)
    with receiver(callback_port) as customer:
        eventually(lambda: len(customer.got) >= 6)
        time.sleep(1)
    assert [body["text"] for body in customer.bodies()][1:] == list("01234")


def test_the_builders_broker_is_still_fed(url, folder):
    say(url, "brokered", "hello")
    events = [json.loads(line) for line in (folder / "events.log").read_text().splitlines()]
    assert [e["text"] for e in events if e["sender_id"] == "brokered" and e["event"] == "user"] == ["hello"]


def test_a_handoff_and_a_correction_survive_a_killed_server(folder, desk):
    operator = Operator(desk, "first")
    operator.beat()
    with serving(folder, "moodline.tar.gz", "--enable-api") as url:
        say(url, "killed", PERSON), say(url, "labelled", "fine, whatever")
        event = {"event": "agent", "text": "", "data": {"sentiment": "negative", "operator": "first"}}
        assert requests.post(f"{url}/conversations/labelled/tracker/events", json=event, timeout=60).ok
    with serving(folder, "moodline.tar.gz") as url:
        assert say(url, "killed", "/ping") == []
        (correction,) = eventually(lambda: rows(desk, "corrections"))
        assert (correction["history"][-1]["text"], correction["sentiment"]) == ("fine, whatever", ["negative"])
        operator.take("killed"), operator.end("killed", "returned")
        assert say(url, "killed", "/ping")[-1] == "Pong."
