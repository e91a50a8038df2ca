"""Time a turn of Rasa's starter bot (DIET and TED) over REST, without and with the whole plugin, in one run."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from statistics import median, quantiles

import requests

from moodline.transcripts import read_transcripts

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from bots import serving
from conftest import program

LENGTHS = (10, 40)
MESSAGES = 400


def build(work: Path) -> dict[str, Path]:
    """The plugin runs with a destination, so that each turn also asks the database who has the conversation."""
    plain, wired = work / "plain", work / "moodline"
    if not plain.exists():
        shutil.copytree(Path(find_spec("rasa").origin).parent / "cli/initial_project", plain)
        (plain / "credentials.yml").write_text("rest:\n")
        subprocess.run([program("rasa"), "train"], cwd=plain, check=True, capture_output=True)
        shutil.copytree(plain, wired, ignore=shutil.ignore_patterns("models"))
        for command in [program("moodline"), "init"], [program("rasa"), "train"]:
            subprocess.run(command, cwd=wired, check=True, capture_output=True)
        (wired / "moodline.yml").write_text("handoff: {console: true}\n")
    return {"plain": plain, "moodline": wired}


def converse(url: str, texts: list[str]) -> list[float]:
    sender, times = str(time.time_ns()), []
    with requests.Session() as client:
        for text in texts:
            began = time.perf_counter()
            client.post(f"{url}/webhooks/rest/webhook", json={"sender": sender, "message": text}).raise_for_status()
            times.append(1000 * (time.perf_counter() - began))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    parser.add_argument("--work", type=Path, help="keep the trained bots here")
    arguments = parser.parse_args()
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    records = read_transcripts(arguments.data / "open/maia.train.jsonl")
    texts = iter(dict.fromkeys(turn.text for record in records for turn in record.turns if turn.speaker == "customer"))
    with ExitStack() as stack:
        folders = build(arguments.work or Path(stack.enter_context(tempfile.TemporaryDirectory())))
        urls = {name: stack.enter_context(serving(folder, "models", "--quiet")) for name, folder in folders.items()}
        for url in urls.values():
            converse(url, ["hello", "I am sad", "no"] * 5)
        print("| turns in a conversation | plain, median ms | with Moodline | added | plain, p95 | with Moodline |")
        print("| --- " * 6 + "|")
        for length in LENGTHS:
            times = {name: [] for name in urls}
            for _ in range(MESSAGES // length):
                conversation = [next(texts) for _ in range(length)]
                for name, url in urls.items():
                    times[name] += converse(url, conversation)
                    time.sleep(0.3)  # so that the plugin's background writes fall on its own turns or on none
            plain, wired = map(median, times.values())
            tails = " | ".join(f"{quantiles(taken, n=20)[-1]:.1f}" for taken in times.values())
            print(f"| {length} | {plain:.1f} | {wired:.1f} | {wired / plain - 1:.0%} | {tails} |")


if __name__ == "__main__":
    main()
