"""Train and run real Rasa bots."""

import asyncio
import os
import queue
import shutil
import uuid
from contextlib import contextmanager

import pytest
import requests
from ruamel.yaml import YAML

from conftest import ROOT, moodline, program, write_settings
from moodline.handoff.operator import Operator
from moodline.settings import Settings
from servers import free_port, running

ANGRY = "This is ridiculous, your service is a disgrace!"
PERSON = "I want to talk to a real person"


@contextmanager
def edited(path):
    fields = YAML().load(path)
    yield fields
    YAML().dump(fields, path)


def plain_shop(folder):
    """The example bot without Moodline, with tests/bot added and its domain split over two files."""
    shutil.copytree(ROOT / "rasa_project", folder, ignore=shutil.ignore_patterns("models", ".*", "moodline.yml"))
    (folder / "domain").mkdir()
    with edited((folder / "domain.yml").rename(folder / "domain/shop.yml")) as domain:
        domain["slots"] = {name: slot for name, slot in domain["slots"].items() if "moodline" not in name}
    with edited(folder / "config.yml") as config:
        config["pipeline"].pop()
        config["policies"][-1] = {"name": "MemoizationPolicy", "max_history": 6}
    shutil.copy(ROOT / "tests/bot/domain.yml", folder / "domain/more.yml")
    shutil.copy(ROOT / "tests/bot/dialogue.yml", folder / "data")
    (folder / "endpoints.yml").unlink()
    (folder / "credentials.yml").unlink()
    return folder


def train(folder, name, domain="domain"):
    import rasa.api

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        result = rasa.api.train(domain, "config.yml", ["data"], "models", fixed_model_name=name)
    assert result.code == 0
    return folder / result.model


def add_moodline(folder):
    done = moodline("init", folder)
    assert done.returncode == 0, done.stderr


def load(model, actions=None, settings=None):
    from rasa.core.agent import Agent
    from rasa.utils.endpoints import EndpointConfig

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOODLINE_SETTINGS", str(settings or model.parent.parent / "moodline.yml"))
        return Agent.load(str(model), action_endpoint=EndpointConfig(actions) if actions else None)


class Customer:
    """Talks to a bot in this process."""

    def __init__(self, agent):
        self.agent, self.id = agent, uuid.uuid4().hex

    def __call__(self, text):
        return [reply.get("text") for reply in asyncio.run(self.agent.handle_text(text, sender_id=self.id))]

    @property
    def tracker(self):
        return asyncio.run(self.agent.tracker_store.retrieve_full_tracker(self.id))

    @property
    def own_lines(self):
        return [
            e.text for e in self.tracker.events if e.type_name == "bot" and "line" in e.metadata.get("moodline", {})
        ]

    def lines(self):
        return [line for event in self.tracker.events if (line := event.metadata.get("moodline", {}).get("line"))]


class Restarted:
    """A loaded bot as it is after a start with other settings, without the seconds that loading takes."""

    def __init__(self, agent, folder, **fields):
        from rasa.core.tracker_store import InMemoryTrackerStore

        from moodline.rasa import MoodListener
        from moodline.rasa.plugin import Plugin
        from moodline.rasa.processor import plugin_of

        self.agent, path = agent, write_settings(folder, **{"languages": ["en"], **fields}).path
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MOODLINE_SETTINGS", str(path))
            self.listener = MoodListener()
        scorer, agent.processor.moodline = plugin_of(agent.processor).scorer, Plugin(Settings.load(path))
        agent.processor.moodline.scorer = scorer
        agent.tracker_store = agent.processor.tracker_store = InMemoryTrackerStore(agent.domain, self.listener)
        self.desk = agent.processor.moodline.desk

    def customer(self):
        return Customer(self.agent)

    def operator(self, name="first"):
        operator = Operator(self.desk, name)
        operator.beat()
        return operator

    def stop(self):
        asyncio.run(self.listener.close())


@contextmanager
def serving(folder, model, *options, port=None, **environment):
    port = port or free_port()
    command = [program("rasa"), "run", "-m", model, "-i", "127.0.0.1", "-p", port, *options]
    with running(command, f"http://127.0.0.1:{port}", cwd=folder, env={**os.environ, **environment}):
        yield f"http://127.0.0.1:{port}"


def say(url, sender, text):
    answer = requests.post(f"{url}/webhooks/rest/webhook", json={"sender": sender, "message": text}, timeout=60)
    return [reply["text"] for reply in answer.json()]


@contextmanager
def socket_of(url, sender):
    import socketio

    client, heard = socketio.Client(), queue.Queue()
    client.on("bot_uttered", lambda message: heard.put(message["text"]))
    client.connect(url, transports=["polling"])
    client.call("session_request", {"session_id": sender})
    yield (
        lambda text: client.emit("user_uttered", {"session_id": sender, "message": text}),
        lambda: heard.get(timeout=20),
    )
    client.eio.disconnect()  # unlike client.disconnect(), this waits until the server has been told
    assert heard.empty()
