import json
import os
import subprocess
import zipfile

import pytest

from bots import ANGRY, PERSON, say, socket_of
from conftest import ROOT, chat, moodline, program, starter_bot, write_settings
from lessons import accepted_batch
from moodline.handoff.desk import Desk
from moodline.handoff.operator import Operator
from moodline.store.database import Database
from moodline.versions.importing import store_lessons
from moodline.wiring.plan import CHANNEL
from servers import free_port, running
from services import service, signed_in, write

EMAIL = "I ordered a lamp last week. It came on Friday. " * 8 + "I am really upset about it."
LINES = ROOT / "plugin/moodline/lines/en.yml"
QUICK_CONFIG = """\
recipe: default.v1
assistant_id: starter
language: en
pipeline:
  - name: KeywordIntentClassifier
policies:
  - name: MemoizationPolicy
  - name: RulePolicy
"""


def uv(*arguments, folder, python="3.10"):
    environment = {**os.environ, "PYENV_VERSION": python}  # lets uv find a Python that pyenv installed
    done = subprocess.run([program("uv"), *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def install(requirement, folder, python):
    """The programs of the folder's environment, which gets the newest versions allowed, as a user's would."""
    uv("venv", "--allow-existing", "--python", python, "env", folder=folder, python=python)
    uv(
        "pip",
        "install",
        "--python",
        "env",
        "--reinstall-package",
        "moodline",
        requirement,
        folder=folder,
        python=python,
    )
    return folder / "env/bin"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--wheel", "--out-dir", folder, folder=ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(params=["wheel", "git"])
def source(request, monkeypatch):
    """The git URL gives the last commit, without the changes since."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return request.getfixturevalue("wheel").as_uri() if request.param == "wheel" else f"git+{ROOT.as_uri()}"


def test_the_wheel_is_at_most_60_mb(wheel):
    assert wheel.stat().st_size <= 60_000_000


@pytest.mark.parametrize("python", ["3.10", "3.13"])
def test_a_new_environment_scores_and_serves_without_rasa_or_torch(tmp_path, source, python):
    command = str(install(f"moodline @ {source}", tmp_path, python) / "moodline")
    assert not [path for name in ("torch", "rasa") for path in tmp_path.glob(f"env/lib/*/site-packages/{name}")]

    (tmp_path / "chats.jsonl").write_text(json.dumps({"turns": chat("Hello", "How can I help?", EMAIL)}))
    scored = json.loads(subprocess.check_output([command, "score", "chats.jsonl", "--json"], cwd=tmp_path))
    assert [turn["mood"]["polarity"] for turn in scored["turns"]][::2] == ["neutral", "negative"]

    for extra, *arguments in [
        ("train", "train", "chats.jsonl", "-o", "m"),
        ("train", "retrain"),
        ("voice", "call", __file__),
    ]:
        refused = subprocess.run([command, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert refused.stderr.endswith(f'pip install ".[{extra}]"\n')

    write_settings(tmp_path, handoff={"console": True})
    with service(tmp_path, command=command) as bot:
        operator = signed_in(bot)
        assert write(bot, "a", PERSON)["owner"] == "waiting"
        operator.post("/v1/handoffs/take", json={"conversation": "a"}).raise_for_status()
        assert all(operator.get(path).is_success for path in ("/console/app.js", "/v1/overview", "/v1/review"))


@pytest.fixture(scope="module")
def rasa_home(tmp_path_factory):
    """The sources take turns in one environment, so that Python compiles Rasa and TensorFlow once."""
    return tmp_path_factory.mktemp("with-rasa")


def test_a_new_rasa_project_gets_empathy_and_a_handoff(tmp_path, rasa_home, source):
    programs, folder = install(f"moodline[rasa] @ {source}", rasa_home, "3.10"), starter_bot(tmp_path)
    (folder / "config.yml").write_text(QUICK_CONFIG)
    (folder / "credentials.yml").write_text("rest:\nsocketio:\n")

    def run(name, *arguments, status=0):
        done = subprocess.run([programs / name, *arguments], cwd=folder, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    run("moodline", "init"), run("rasa", "train"), run("moodline", "doctor")
    desk = Desk(write_settings(folder, handoff={"console": True, "heartbeat": "10m"}))
    Operator(desk, "first").beat()
    url = f"http://127.0.0.1:{(port := free_port())}"
    with running([programs / "rasa", "run", "-i", "127.0.0.1", "-p", port], url, cwd=folder):
        assert say(url, "a", "hello") == ["Hey! How are you?"]
        empathy, answer = say(url, "a", f"{ANGRY} goodbye")
        assert (empathy in LINES.read_text("utf-8"), answer) == (True, "Bye")
        with socket_of(url, None) as (write, hear):
            write(PERSON)
            assert "cancel" in hear()
            conversation = json.loads(run("moodline", "handoff", "list", "--json"))["conversation"]
            Operator(desk, "first").take(conversation)
            run("moodline", "handoff", "reply", "--operator", "first", "--", conversation, "I am here.")
            assert [hear(), hear()][1] == "I am here."

    (folder / "credentials.yml").write_text(f"socketio: {{session_persistence: true}}\n{CHANNEL}:\n")
    assert 'pip install "python-socketio<5.10"' in run("moodline", "doctor", status=1)


def test_retraining_works_from_the_wheel(tmp_path, wheel):
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    store_lessons(Database(write_settings(tmp_path)), accepted_batch(), None)
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")}}
    assert "version-1 is active" in moodline("retrain", **options).stdout
    assert '"version-1"' in moodline("score", "Hello", "--json", **options).stdout
    (encoder,) = tmp_path.glob(".moodline/versions/*/1-*/encoder")
    assert encoder.resolve().is_relative_to(tmp_path / "site")
