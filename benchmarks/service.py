"""Load /v1/analyze beside the DistilBERT pipeline behind the same server, and time the pages on a million turns."""

import argparse
import asyncio
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from types import SimpleNamespace

import peers
from moodline import Scorer
from moodline.handoff.desk import Desk
from moodline.handoff.operator import Operator
from moodline.settings import Settings
from moodline.store.entries import Entry
from moodline.transcripts import read_transcripts

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from servers import free_port, running
from services import TOKEN, service, signed_in, write
from turns import escalated

CLIENTS = 32
REQUESTS = {"Moodline": 6000, "the pipeline": 800}


def serve_pipeline(port: int) -> None:
    """Moodline's own server and threads, with the pipeline in place of the scorer."""
    import os

    import torch
    import uvicorn

    from moodline.service.app import create_app
    from moodline.service.service import Service

    os.environ["MOODLINE_TOKEN"] = TOKEN
    torch.set_num_threads(1)
    classifier, host = peers.pipeline(), Service(Settings.load())

    def score(turns, explain=False):
        said = classifier(turns if isinstance(turns, str) else turns[-1].text)[0]
        return SimpleNamespace(to_dict=lambda: said)

    host.follower.scorer = SimpleNamespace(score=score, manifest=host.scorer.manifest)
    uvicorn.run(create_app(host), port=port, log_level="warning", access_log=False, ws="none")


async def load(port: int, texts: list[str]) -> tuple[float, list[float]]:
    """Requests a second, and each one's milliseconds. Bare sockets, as the clients share the server's cores."""
    waiting, times = iter(texts), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for text in waiting:
            body, began = json.dumps({"text": text}), time.perf_counter()
            headers = f"host: x\r\nauthorization: Bearer {TOKEN}\r\ncontent-length: {len(body)}"
            writer.write(f"POST /v1/analyze HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
            times.append(1000 * (time.perf_counter() - began))
        writer.close()

    began = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return len(times) / (time.perf_counter() - began), times


def throughput(data: Path, folder: Path) -> None:
    texts = list(
        dict.fromkeys(record.turns[0].text for record in read_transcripts(data / "research/airline.all.jsonl"))
    )
    ports = {name: free_port() for name in REQUESTS}
    peer = [sys.executable, Path(__file__).resolve(), "--serve-pipeline", ports["the pipeline"]]
    with service(folder, ports["Moodline"]), running(peer, f"http://127.0.0.1:{peer[-1]}/health", cwd=folder):
        for port in ports.values():
            asyncio.run(load(port, [f"Warm up. {text} " * 3 for text in texts[-CLIENTS:]]))
        print(f"| {CLIENTS} clients | requests a second | median ms | p99 ms |\n| --- | --- | --- | --- |")
        for name, count in REQUESTS.items():
            rate, times = asyncio.run(load(ports[name], texts[:count]))
            print(f"| {name} | {rate:.0f} | {median(times):.0f} | {quantiles(times, n=100)[-1]:.0f} |")


def stored_turns(data: Path, settings: Settings) -> Iterator[Entry]:
    """Real conversations with their real moods and decisions, again and again under new ids."""
    records = list(read_transcripts(data / "open/maia.test.jsonl"))
    sessions = [
        r.logged(moods) for r, moods in zip(records, Scorer.load().score_many(r.turns for r in records), strict=True)
    ]
    decided = [list(zip(turns, settings.rules.replay(turns), strict=True)) for turns in sessions]
    for number, session in enumerate(cycle(decided)):
        name = f"{random.getrandbits(64):x}-{number}"
        for place, (turn, decision) in enumerate(session):
            own = {"decision": decision} if turn.speaker == "customer" else {"author": "bot", "mood": None}
            yield Entry(name, replace(turn, id=str(place), source="api", **own))


def fill(data: Path, desk: Desk, count: int) -> str:
    """`count` turns over the last 30 days, and 100 waiting handoffs. Returns a conversation's id."""
    start, step = time.time() - 30 * 86400, 30 * 86400 / count
    entries = enumerate(islice(stored_turns(data, desk.settings), count))
    while batch := [Entry(name, replace(turn, time=start + n * step)) for n, (name, turn) in islice(entries, 5000)]:
        desk.record(batch)
        names = list(dict.fromkeys(entry.conversation for entry in batch))
    Operator(desk, "first").beat()
    for name in names[:100]:
        desk.hand_over(name, escalated(), [])
    return names[0]


def pages(data: Path, folder: Path, count: int, url: str | None) -> None:
    (folder / "moodline.yml").write_text(
        json.dumps({"handoff": {"console": True, "wait": "1h"}, "store": {"url": url}})
    )
    name = fill(data, Desk(Settings.load(folder / "moodline.yml")), count)
    paths = ["handoffs", f"conversation?conversation={name}", "conversations", "review", "retrain"]
    with service(folder) as bot:
        operator = signed_in(bot)
        bot.post("/v1/analyze", json={"text": "Wait until the service is warm. " * 20})
        calls = {path.split("?")[0]: lambda path=path: operator.get(f"/v1/{path}").raise_for_status() for path in paths}
        calls |= {
            f"overview, {p}": lambda p=p: operator.get(f"/v1/overview?period={p}").raise_for_status()
            for p in ("day", "month")
        }
        calls["turns"] = lambda: write(bot, "running", f"Where is order {random.getrandbits(20)}?")
        print(f"\n| {count:,} turns stored | median ms | slowest of 20 |\n| --- | --- | --- |")
        for title, call in calls.items():
            times = [peers.milliseconds(call) for _ in range(20)]
            print(f"| {title} | {median(times):.0f} | {max(times):.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds open/ and research/")
    parser.add_argument("--turns", type=int, default=1_000_000)
    parser.add_argument("--url", help="an empty PostgreSQL database, in place of SQLite")
    parser.add_argument("--only", choices=["analyze", "pages"])
    parser.add_argument("--serve-pipeline", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve_pipeline:
        serve_pipeline(arguments.serve_pipeline)
        return
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "pages":
            throughput(arguments.data, Path(folder))
        if arguments.only != "analyze":
            pages(arguments.data, Path(folder), arguments.turns, arguments.url)


if __name__ == "__main__":
    main()
