"""Time the commands that work on many turns, at a usual size and at ten times it, and live scoring during a retrain."""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import quantiles

from moodline.handoff.desk import Desk
from moodline.settings import Settings
from peers import Cost, command_cost, milliseconds
from recordings import harper_valley, write_long_call
from stores import fill

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from conftest import moodline, program
from services import service


def sized(data: Path, folder: Path, tweets: list[str], scale: int) -> dict[str, Cost]:
    (folder / "moodline.yml").write_text("")
    (folder / "labels.jsonl").write_text("".join(tweets[: 500 * scale]), "utf-8")
    chats = (data / "research/uss.all.jsonl").open(encoding="utf-8").readlines()
    (folder / "chats.jsonl").write_text("".join(chats[: 100 * scale]), "utf-8")
    fill(data, Desk(Settings.load(folder / "moodline.yml")), 10_000 * scale)
    commands = {
        "`score`, 500 tweets": "score labels.jsonl --json",
        "`score`, 100 conversations": "score chats.jsonl --json",
        "`replay`, 500 tweets": "replay labels.jsonl",
        "`replay`, 10,000 stored turns": "replay",
        "`export`, the same as SQLite": "export out.db",
        "`export`, the same as CSV": "export --csv out",
        "`feedback import`, 500 tweets": "feedback import labels.jsonl",
        "`retrain`, 500 corrections, with a cold cache": "retrain",
        "`call`, a minute": f"call {write_long_call(list(harper_valley(data)), 60 * scale, folder).name} --json",
    }
    return {title: command_cost(*command.split(), cwd=folder) for title, command in commands.items()}


def retraining(folder: Path, texts: list[str]) -> None:
    moodline("versions", "rollback", cwd=folder)
    unseen = cycle(texts)
    with service(folder) as bot:

        def timed(text: str) -> float:
            return milliseconds(lambda: bot.post("/v1/analyze", json={"text": text}).raise_for_status())

        timed("Wait until the service is warm. " * 20)
        times = {"idle": [timed(text) for text in islice(unseen, 1000)], "during a retrain": []}
        with subprocess.Popen([program("moodline"), "retrain", "--json"], cwd=folder, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                times["during a retrain"].append(timed(f"{next(unseen)} {len(times['during a retrain'])}"))
    for name, taken in times.items():
        shares = quantiles(taken, n=100)
        print(f"/v1/analyze {name}: median {shares[49]:.1f} ms, p99 {shares[98]:.1f}, slowest {max(taken):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    data = parser.parse_args().data
    tweets = (data / "research/airline.all.jsonl").open(encoding="utf-8").readlines()
    tweets = tweets[1::2] + tweets[::2]
    with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as large:
        small, big = sized(data, Path(usual), tweets, 1), sized(data, Path(large), tweets, 10)
        print("| | seconds | MB | ten times the size: seconds | MB |\n| --- | --- | --- | --- | --- |")
        for name in small:
            print(f"| {name} |", *(f"{cost.seconds:.1f} | {cost.megabytes:.0f} |" for cost in (small[name], big[name])))
        retraining(Path(usual), [json.loads(line)["turns"][0]["text"] for line in tweets])


if __name__ == "__main__":
    main()
