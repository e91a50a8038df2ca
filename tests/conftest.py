import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from moodline import Scorer

ROOT = Path(__file__).resolve().parent.parent
os.environ["RASA_TELEMETRY_ENABLED"] = "false"
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def scorer():
    return Scorer.load()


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
