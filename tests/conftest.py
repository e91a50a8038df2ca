import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from moodline import Scorer
from moodline.handoff.desk import Desk
from moodline.settings import Settings
from moodline.store import tables
from servers import Postgres, free_port, needs, running

ROOT = Path(__file__).resolve().parent.parent
os.environ["RASA_TELEMETRY_ENABLED"] = "false"
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def scorer():
    return Scorer.load()


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    server.start()
    yield server
    server.stop()
    shutil.rmtree(server.folder)


@pytest.fixture(params=["sqlite", "postgresql"])
def new_desk(request, tmp_path):
    """Makes desks with the given settings, all on one new database."""
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    made = []

    def make(**fields):
        made.append(Desk(write_settings(tmp_path, **{**fields, "store": {**fields.get("store", {}), "url": url}})))
        return made[-1]

    yield make
    for desk in made:
        desk.database.close()


@pytest.fixture(scope="session")
def actions():
    port = free_port()
    command = [sys.executable, "-m", "rasa_sdk", "--actions", "shop_actions", "-p", port]
    environment = {**os.environ, "SANIC_HOST": "127.0.0.1"}
    with running(command, f"http://127.0.0.1:{port}/health", cwd=ROOT / "tests/bot", env=environment):
        yield f"http://127.0.0.1:{port}/webhook"


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The example bot as it ships."""
    import bots

    folder = tmp_path_factory.mktemp("example") / "shop"
    shutil.copytree(ROOT / "rasa_project", folder, ignore=shutil.ignore_patterns("models", ".*"))
    bots.train(folder, "shop", "domain.yml")
    return folder


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs("chromium"))


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The tests' shop after `moodline init`, with a model from before it and one from after it."""
    import bots

    folder = bots.plain_shop(tmp_path_factory.mktemp("rasa") / "shop")
    bots.train(folder, "plain")
    bots.add_moodline(folder)
    bots.train(folder, "moodline")
    return folder


@pytest.fixture(scope="session")
def shop_agent(shop, actions):
    import bots

    return bots.load(shop / "models/moodline.tar.gz", actions)


@pytest.fixture
def start_bot(shop_agent, tmp_path):
    import bots

    started = []

    def start(agent=shop_agent, **fields):
        started.append(bots.Restarted(agent, tmp_path, **fields))
        return started[-1]

    yield start
    for bot in started:
        bot.stop()


def starter_bot(folder):
    """The files that `rasa init` writes."""
    return shutil.copytree(Path(find_spec("rasa").origin).parent / "cli/initial_project", folder, dirs_exist_ok=True)


def write_settings(folder, **fields):
    (folder / "moodline.yml").write_text(json.dumps(fields))
    return Settings.load(folder / "moodline.yml")


def rows(desk, table):
    with desk.database.read() as connection:
        return [dict(row) for row in connection.execute(tables.metadata.tables[table].select()).mappings()]


def chat(*texts):
    """Turns that alternate, starting with the customer."""
    return [{"speaker": ("customer", "agent")[i % 2], "text": text} for i, text in enumerate(texts)]


def corpus(name):
    return [json.loads(line) for line in (ROOT / "models/corpus" / f"{name}.jsonl").read_text("utf-8").splitlines()]


def long_chats(count):
    return [record["turns"] for record in corpus("en-shops") if len(record["turns"]) >= 10][:count]


def program(name):
    return str(Path(sys.executable).with_name(name))


def moodline(*arguments, stdin="", **options):
    command = [program("moodline"), *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **options)


def flat(value, path=""):
    """Every leaf of a mood by its path, for pytest.approx."""
    if hasattr(value, "to_dict"):
        value = value.to_dict()
    if isinstance(value, (dict, list)):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: leaf for name, item in items for key, leaf in flat(item, f"{path}/{name}").items()}
    return {path: value}


def same(first, second):
    return flat(first) == pytest.approx(flat(second), abs=1e-4)
