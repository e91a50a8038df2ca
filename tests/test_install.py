import json
import os
import subprocess
import zipfile

import pytest

from bots import PERSON
from conftest import ROOT, chat, moodline, program, write_settings
from lessons import accepted_batch
from moodline.store.database import Database
from moodline.versions.importing import store_lessons
from services import service, signed_in, write

EMAIL = "I ordered a lamp last week. It came on Friday. " * 8 + "I am really upset about it."


def uv(*arguments, folder, python="3.10"):
    environment = {**os.environ, "PYENV_VERSION": python}  # lets uv find a Python that pyenv installed
    return subprocess.run(
        [program("uv"), *map(str, arguments)], cwd=folder, env=environment, capture_output=True, text=True
    )


def install(source, folder, python):
    made = uv("venv", "--python", python, "env", folder=folder, python=python)
    assert made.returncode == 0, made.stderr
    return uv("pip", "install", "--python", "env", source, folder=folder, python=python)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    built = uv("build", "--wheel", "--out-dir", folder, folder=ROOT)
    assert built.returncode == 0, built.stderr
    return next(folder.glob("*.whl"))


def test_the_wheel_is_at_most_60_mb(wheel):
    assert wheel.stat().st_size <= 60_000_000


@pytest.mark.parametrize(("source", "python"), [("wheel", "3.10"), ("wheel", "3.13"), ("git", "3.12")])
def test_a_new_environment_scores_and_serves_without_rasa_or_torch(tmp_path, wheel, source, python):
    installed = install(wheel if source == "wheel" else f"git+{ROOT.as_uri()}", tmp_path, python)
    assert installed.returncode == 0, installed.stderr
    assert not [path for name in ("torch", "rasa") for path in tmp_path.glob(f"env/lib/*/site-packages/{name}")]

    (tmp_path / "chats.jsonl").write_text(json.dumps({"turns": chat("Hello", "How can I help?", EMAIL)}))
    command = str(tmp_path / "env/bin/moodline")
    scored = json.loads(subprocess.check_output([command, "score", "chats.jsonl", "--json"], cwd=tmp_path))
    assert [turn["mood"]["polarity"] for turn in scored["turns"]][::2] == ["neutral", "negative"]

    refused = subprocess.run([command, "train", "chats.jsonl", "-o", "m"], cwd=tmp_path, capture_output=True, text=True)
    assert 'pip install ".[train]"' in refused.stderr
    assert (
        'pip install ".[train]"'
        in subprocess.run([command, "retrain"], cwd=tmp_path, capture_output=True, text=True).stderr
    )

    write_settings(tmp_path, handoff={"console": True})
    with service(tmp_path, command=command) as bot:
        operator = signed_in(bot)
        assert write(bot, "a", PERSON)["owner"] == "waiting"
        operator.post("/v1/handoffs/take", json={"conversation": "a"}).raise_for_status()
        assert all(operator.get(path).is_success for path in ("/console/app.js", "/v1/overview", "/v1/review"))


def test_retraining_works_from_the_wheel(tmp_path, wheel):
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    store_lessons(Database(write_settings(tmp_path)), accepted_batch(), None)
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")}}
    assert "version-1 is active" in moodline("retrain", **options).stdout
    assert '"version-1"' in moodline("score", "Hello", "--json", **options).stdout
    (encoder,) = tmp_path.glob(".moodline/versions/*/1-*/encoder")
    assert encoder.resolve().is_relative_to(tmp_path / "site")
