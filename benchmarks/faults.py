"""Load two Rasa servers and two services while things break, and account for every turn.

The full disk is a tmpfs, which holds Moodline's database and each server's folder. Mounting it needs root.
"""

import argparse
import asyncio
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

import aiohttp
import psutil
from ruamel.yaml import YAML

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
import ledger
from conftest import program
from crowd import ANSWER, ENDINGS, Crowd, Helpdesk
from fleet import Fleet
from moodline.handoff import lifecycle
from moodline.handoff.outbox import count_due
from servers import Postgres, free_port

Fault = Callable[[], AbstractContextManager[object]]
SAMPLES = 10
# The crowd's few sentences would be going in circles by the default rules, and most of it would be handed over.
RULES = [
    {"name": "asks_for_a_person", "when": {"wants_human": {"at_least": 0.7}}, "action": "handoff"},
    {"name": "upset", "when": {"score": {"at_most": -0.35}}, "action": "empathize", "cooldown": 2, "cap": 1},
    {"name": "still_upset", "when": {"score": {"at_most": -0.35}}, "action": "alert", "cap": 1},
]


def train(folder: Path) -> Path:
    """A bot with one keyword and one rule, whose lines are their own names."""
    if not (model := folder / "models/light.tar.gz").exists():
        lines = {f"utter_moodline_{name}": [{"text": name}] for name in ("handoff", "taken", "nobody", *ENDINGS)}
        parts = {"pipeline": [{"name": "KeywordIntentClassifier"}], "policies": [{"name": "RulePolicy"}]}
        files = {
            "config.yml": {"language": "en", "assistant_id": "light", **parts},
            "domain.yml": {"intents": ["order"], "responses": {"utter_answer": [{"text": ANSWER}], **lines}},
            "data/all.yml": {
                "nlu": [{"intent": "order", "examples": "- order\n"}],
                "rules": [{"rule": "answer", "steps": [{"intent": "order"}, {"action": "utter_answer"}]}],
            },
        }
        (folder / "data").mkdir(parents=True, exist_ok=True)
        for name, fields in files.items():
            YAML().dump(fields, folder / name)
        for command in [program("moodline"), "init"], [program("rasa"), "train", "--fixed-model-name", "light"]:
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return model


@contextmanager
def small_disk(megabytes: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]).returncode:
            sys.exit("This benchmark fills a tmpfs of its own, and may not mount one. Run it as root.")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def postgres(inside: Path | None = None) -> Iterator[Postgres]:
    server = Postgres(inside)
    server.start()
    try:
        yield server
    finally:
        with suppress(subprocess.CalledProcessError):
            server.stop()
        shutil.rmtree(server.folder)


def faults(fleet: Fleet, store: Postgres, trackers: Postgres, disk: Path, helpdesk: Helpdesk) -> dict[str, Fault]:
    """Bot 2 and service 2 are never killed, so that their memory shows the whole run."""

    @contextmanager
    def killed(name: str) -> Iterator[None]:
        fleet.kill(name)
        yield
        fleet.start(name)

    @contextmanager
    def killed_with_a_queue() -> Iterator[None]:
        with store.stopped():
            yield
            fleet.kill("bot-1")
        fleet.start("bot-1")

    @contextmanager
    def full() -> Iterator[None]:
        with (disk / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            while ballast.write(bytes(1 << 20)):
                pass
        yield
        (disk / "ballast").unlink()
        if not Path(store.folder, "postmaster.pid").exists():  # it gives up when it cannot write its log
            store.start()

    loop = asyncio.get_running_loop()

    @contextmanager
    def hanging() -> Iterator[None]:
        loop.call_soon_threadsafe(helpdesk.awake.clear)
        yield
        loop.call_soon_threadsafe(helpdesk.awake.set)

    return {
        "a bot is killed": lambda: killed("bot-1"),
        "a service is killed": lambda: killed("service-1"),
        "the database is down": store.stopped,
        "it is down, then a bot is killed": killed_with_a_queue,
        "the disk is full": full,
        "the helpdesk hangs": hanging,
        "Rasa's tracker store is down": trackers.stopped,
    }


async def inflict(planned: dict[str, Fault], crowd: Crowd, seconds: float) -> list[ledger.Spell]:
    """One fault at a time, spread evenly over the turns."""

    def one(fault: Fault) -> None:
        with fault():
            time.sleep(seconds)

    spells = []
    for number, (name, fault) in enumerate(planned.items(), 1):
        while crowd.progress < number / (len(planned) + 1):
            await asyncio.sleep(0.1)
        began = time.time()
        print(f"{time.strftime('%X')} {crowd.progress:4.0%} {name}", file=sys.stderr)
        await asyncio.to_thread(one, fault)
        spells.append(ledger.Spell(name, began, time.time()))
    return spells


async def watch_memory(fleet: Fleet, crowd: Crowd) -> str:
    rows = []
    for sample in range(SAMPLES + 1):
        while crowd.progress < sample / SAMPLES:
            await asyncio.sleep(0.5)
        sizes = {name: psutil.Process(one.pid).memory_info().rss >> 20 for name, one in dict(fleet.processes).items()}
        rows.append([len(crowd.notes.messages), *(sizes.get(name, "down") for name in fleet.urls)])
    return ledger.table(["turns", *(f"{name}, MB" for name in fleet.urls)], rows)


async def settle(fleet: Fleet, crowd: Crowd) -> None:
    """Give open handoffs, retries and the claims of killed servers their time."""
    began = time.monotonic()
    while time.monotonic() - began < 300:
        await asyncio.sleep(5)
        await crowd.collect()
        with fleet.desk.database.read() as connection:
            is_busy = count_due(connection) or lifecycle.all_open(connection)
        unheard = any(not crowd.notes.heard[name][text] for name, text in crowd.notes.replies)
        if not is_busy and (not unheard or time.monotonic() - began > 60):
            return


async def run(arguments: argparse.Namespace, stack: ExitStack) -> None:
    work = arguments.work or Path(stack.enter_context(tempfile.TemporaryDirectory()))
    model, disk = train(work.absolute() / "bot"), stack.enter_context(small_disk(arguments.disk))
    store, trackers = stack.enter_context(postgres(disk)), stack.enter_context(postgres())
    helpdesk, port = Helpdesk(), free_port()
    listening = await helpdesk.listen(port)
    settings = {"store": {"url": store.new_database()}, "handoff": {"webhook": f"http://127.0.0.1:{port}/"}}
    fleet = stack.enter_context(Fleet(disk, model, trackers.new_database(), {**settings, "rules": RULES}, work))
    fleet.start_all()
    connector = aiohttp.TCPConnector(limit=0, force_close=True)
    async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(600)) as http:
        crowd, began = (
            Crowd(fleet, http, arguments.conversations, arguments.turns, 60 * arguments.minutes),
            time.monotonic(),
        )
        operator = asyncio.create_task(crowd.operate())
        planned = faults(fleet, store, trackers, disk, helpdesk)
        spells, memory, _ = await asyncio.gather(
            inflict(planned, crowd, arguments.outage), watch_memory(fleet, crowd), crowd.talk()
        )
        print(f"{len(crowd.notes.messages):,} turns in {time.monotonic() - began:.0f} s\n")
        await settle(fleet, crowd)
        operator.cancel()
    with fleet.desk.database.read() as connection:
        ledger.check_silences(connection, crowd.notes.messages)
        print(ledger.replies(crowd.notes.messages, spells))
        print(ledger.promises(connection, crowd.notes, helpdesk))
    print(memory)
    odd = [vars(message) for message in crowd.notes.messages if message.fate in ("silent", "refused")]
    (work / "unanswered.json").write_text(json.dumps({"faults": list(map(vars, spells)), "messages": odd}, indent=1))
    await listening.cleanup()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=200, help="how many go on at once")
    parser.add_argument("--turns", type=int, default=50_000, help="customers' messages in all")
    parser.add_argument("--minutes", type=float, default=math.inf, help="send fewer turns if they would take longer")
    parser.add_argument("--outage", type=float, default=30, help="how long each fault lasts, in seconds")
    parser.add_argument("--disk", type=int, default=1000, help="the size of the tmpfs, in MB")
    parser.add_argument("--work", type=Path, help="keep the trained bot, the logs and the unanswered messages here")
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers stop and the tmpfs goes
    with ExitStack() as stack:
        asyncio.run(run(parser.parse_args(), stack))


if __name__ == "__main__":
    main()
