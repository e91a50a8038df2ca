"""Time every endpoint of the service, and every page of the console, at a usual size and at ten times it."""

import argparse
import json
import sys
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx
from playwright.sync_api import sync_playwright

from moodline.handoff.desk import Desk
from moodline.settings import Settings
from moodline.transcripts import read_transcripts
from stores import fill

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from pages import sign_in, tab
from servers import needs
from services import KEY, service, signed_in

SCALES = 1, 10
ROUNDS = 10
TURNS_STORED, WAITING, TURNS_A_CONVERSATION, CORRECTIONS = 100_000, 10, 20, 50
# benchmarks/commands.py times the work behind these.
ELSEWHERE = {"POST /v1/calls", "POST /v1/retrain"}
# What only a page that has drawn its data shows.
PAGES = {
    "queue": "main button:text-is('Take')",
    "conversations": "main td",
    "conversation?id=long": "[role=log] li",
    "overview": "main td",
    "review": "main button:has-text('neutral')",
    "learning": "main td",
}


class Stopwatch:
    """Makes requests, and keeps their times by operation."""

    def __init__(self) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)

    def __call__(self, client: httpx.Client, operation: str, **fields) -> dict:
        method, path = operation.split()
        answer = client.request(method, path, **{"json" if method == "POST" else "params": fields}).raise_for_status()
        self.times[f"`{operation}`"].append(1000 * answer.elapsed.total_seconds())
        return answer.json() if "json" in answer.headers["content-type"] else {}


def one_round(timed: Stopwatch, bot: httpx.Client, operator: httpx.Client, chat: list[dict], waiting: str) -> None:
    """`chat` is the conversation named "long", with a new last turn."""
    for path in "/health", "/metrics", "/v1/deliveries", "/v1/retrain":
        timed(bot, f"GET {path}")
    new = chat[-1]
    timed(bot, "POST /v1/analyze", turns=[{"speaker": turn["speaker"], "text": turn["text"]} for turn in chat])
    timed(bot, "POST /v1/turns", conversation="long", turns=[{**new, "text": f"{new['text']} Hello?"}])
    timed(bot, "POST /v1/session", name="second", key=KEY)
    timed(operator, "DELETE /v1/heartbeat")
    timed(operator, "POST /v1/heartbeat")
    for path in "handoffs", "conversations", "overview", "review":
        timed(operator, f"GET /v1/{path}")
    timed(operator, "GET /v1/conversation", conversation="long")
    timed(operator, "GET /v1/explanation", conversation="long", turn=new["id"])
    timed(operator, "POST /v1/feedback", conversation="long", turn=new["id"], sentiment="negative")
    number = timed(operator, "GET /v1/corrections")["corrections"][0]["number"]
    timed(operator, "POST /v1/corrections/withdraw", numbers=[number])
    version = timed(operator, "GET /v1/versions")["versions"][0]["name"]
    timed(operator, "POST /v1/versions/activate", version=version)
    timed(operator, "POST /v1/handoffs/take", conversation=waiting)
    reply = timed(operator, "POST /v1/handoffs/reply", conversation=waiting, id=uuid.uuid4().hex, text="I am here.")
    timed(bot, "POST /v1/deliveries/sent", conversation=waiting, ids=[reply["id"]])
    timed(operator, "POST /v1/handoffs/return", conversation=waiting)
    timed(operator, "POST /v1/handoffs/close", conversation=waiting)
    timed(bot, "DELETE /v1/conversation", conversation=waiting)


def pages(bot: httpx.Client) -> Iterator[tuple[str, list[float]]]:
    """From loading the page anew in Chromium until its data is drawn."""
    with (
        sync_playwright() as playwright,
        tab(playwright.chromium.launch(executable_path=needs("chromium")), bot.base_url) as page,
    ):
        sign_in(page, key=KEY)
        page.get_by_role("link", name="Overview").wait_for()

        def load(address: str, drawn: str) -> float:
            page.goto("about:blank")
            page.goto(f"{bot.base_url}/#/{address}", wait_until="commit")
            page.locator(drawn).first.wait_for()
            return page.evaluate("performance.now()")

        for address, drawn in PAGES.items():
            yield f"the {address.split('?')[0]} page", [load(address, drawn) for _ in range(5)]


def measure(data: Path, folder: Path, scale: int, url: str | None) -> dict[str, list[float]]:
    settings = {"handoff": {"console": True, "wait": "1h"}, "store": {"url": url}}
    (folder / "moodline.yml").write_text(json.dumps(settings))
    waiting = fill(data, Desk(Settings.load(folder / "moodline.yml")), TURNS_STORED * scale, WAITING * scale + ROUNDS)
    texts = (record.turns[0].text for record in read_transcripts(data / "research/airline.all.jsonl"))
    turns = (
        {"id": uuid.uuid4().hex, "speaker": speaker, "text": text}
        for speaker, text in zip(cycle(["agent", "customer"]), texts)
    )
    timed = Stopwatch()
    with service(folder) as bot:
        chat = list(islice(turns, TURNS_A_CONVERSATION * scale))
        for turn in chat:
            bot.post("/v1/turns", json={"conversation": "long", "turns": [turn]}).raise_for_status()
        for text in islice(texts, CORRECTIONS * scale):
            bot.post("/v1/feedback", json={"text": text, "sentiment": "negative"}).raise_for_status()
        operator = signed_in(bot)
        for name in waiting[:ROUNDS]:
            one_round(timed, bot, operator, [*chat, {**next(turns), "speaker": "customer"}], name)
        described = bot.get("/openapi.json").json()["paths"]
        operations = {f"{method.upper()} {path}" for path, methods in described.items() for method in methods}
        assert {name.strip("`") for name in timed.times} == operations - ELSEWHERE
        return timed.times | dict(pages(bot))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    parser.add_argument("--urls", nargs=2, default=[None, None], help="two empty PostgreSQL databases, for SQLite's")
    given, sizes = parser.parse_args(), []
    for scale, url in zip(SCALES, given.urls, strict=True):
        with tempfile.TemporaryDirectory() as folder:
            sizes.append(measure(given.data, Path(folder), scale, url))
    print("| median ms | usual | ten times |\n| --- | --- | --- |")
    for name in sorted(sizes[0], key=lambda name: -median(sizes[1][name])):
        print(f"| {name} | {' | '.join(f'{median(size[name]):.0f}' for size in sizes)} |")


if __name__ == "__main__":
    main()
