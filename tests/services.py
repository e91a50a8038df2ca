"""A real `moodline serve`, and clients of it."""

import os
import uuid
from contextlib import contextmanager

import httpx

from conftest import program
from servers import free_port, running

TOKEN, KEY = "token-of-the-tests", "key-of-the-tests"


@contextmanager
def service(folder, port=None, command=None, **options):
    """Yields a client with the bots' token."""
    port = port or free_port()
    url, environment = f"http://127.0.0.1:{port}", {**os.environ, "MOODLINE_TOKEN": TOKEN, "MOODLINE_OPERATOR_KEY": KEY}
    command = [command or program("moodline"), "serve", "--port", port]
    with (
        running(command, f"{url}/health", cwd=folder, env=environment, **options) as process,
        client(url, TOKEN) as bot,
    ):
        bot.process = process
        yield bot


def client(url, token):
    return httpx.Client(base_url=url, headers={"authorization": f"Bearer {token}"}, timeout=120)


def signed_in(bot, name="first"):
    operator = client(bot.base_url, bot.post("/v1/session", json={"name": name, "key": KEY}).json()["token"])
    operator.post("/v1/heartbeat").raise_for_status()
    return operator


def write(bot, conversation, text, speaker="customer", **fields):
    turn = {"id": uuid.uuid4().hex, "speaker": speaker, "text": text, **fields}
    return bot.post("/v1/turns", json={"conversation": conversation, "turns": [turn]}).raise_for_status().json()
