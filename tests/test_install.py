import json
import os
import subprocess

import pytest

from conftest import ROOT, chat, program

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
def test_a_new_environment_scores_a_file_without_rasa_or_torch(tmp_path, wheel, source, python):
    installed = install(wheel if source == "wheel" else f"git+{ROOT.as_uri()}", tmp_path, python)
    assert installed.returncode == 0, installed.stderr
    assert not [path for name in ("torch", "rasa") for path in tmp_path.glob(f"env/lib/*/site-packages/{name}")]

    (tmp_path / "chats.jsonl").write_text(json.dumps({"turns": chat("Hello", "How can I help?", EMAIL)}))
    command = str(tmp_path / "env/bin/moodline")
    scored = json.loads(subprocess.check_output([command, "score", "chats.jsonl", "--json"], cwd=tmp_path))
    assert [turn["mood"]["polarity"] for turn in scored["turns"]][::2] == ["neutral", "negative"]

    refused = subprocess.run([command, "train", "chats.jsonl", "-o", "m"], cwd=tmp_path, capture_output=True, text=True)
    assert 'pip install ".[train]"' in refused.stderr
