import shutil

import pytest
from ruamel.yaml import YAML

from conftest import ROOT, moodline, starter_bot
from moodline.slots import SLOTS
from moodline.wiring.editing import YamlFile
from moodline.wiring.plan import CHANNEL, LISTENER, POLICY, SCORER


@pytest.fixture
def starter(tmp_path):
    return starter_bot(tmp_path / "bot")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.yml")}


def read(path):
    return YAML(typ="base").load(path)


def test_init_only_adds_lines_keeps_rasas_defaults_and_is_safe_to_run_twice(starter):
    before = contents(starter)
    assert "only recorded" in moodline("init", starter).stdout
    after = contents(starter)
    for path, old in before.items():
        new = iter(after[path].splitlines())
        assert all(line in new for line in old.splitlines())
    config = read(starter / "config.yml")
    assert {"DIETClassifier", SCORER} <= {item["name"] for item in config["pipeline"]}
    assert {"TEDPolicy", "RulePolicy", POLICY} <= {item["name"] for item in config["policies"]}
    assert read(starter / "moodline.yml")["languages"] == ["en"]
    assert "already in place" in moodline("init", starter).stdout
    assert contents(starter) == after


def test_a_dry_run_shows_the_changes_and_makes_none(starter):
    before = set(starter.iterdir()), contents(starter)
    assert f"+  - name: {POLICY}" in moodline("init", starter, "--dry-run").stdout
    assert (set(starter.iterdir()), contents(starter)) == before


def test_a_split_domain_gets_only_the_slots_that_it_lacks(starter):
    (starter / "domain/more").mkdir(parents=True)
    (starter / "domain.yml").rename(starter / "domain/main.yml")
    (starter / "domain/more/slots.yaml").write_text("slots:\n  moodline_trend: {type: any, mappings: []}\n")
    moodline("init", starter), moodline("init", starter)
    assert read(starter / "domain/moodline_slots.yml")["slots"].keys() == SLOTS.keys() - {"moodline_trend"}


def test_without_credentials_rest_stays_open(starter):
    (starter / "credentials.yml").unlink()
    moodline("init", starter)
    assert list(read(starter / "credentials.yml")) == ["rest", CHANNEL]


@pytest.mark.parametrize(
    "broker", [" # ours\n    url: ${HOST} # here\n\n    queues:\n    - a", " {url: x, queues: [a]}"]
)
def test_an_existing_broker_becomes_the_delegate(starter, broker):
    (starter / "endpoints.yml").write_text(f"event_broker:{broker}\n# next\nnlg:\n  url: y\n")
    before = read(starter / "endpoints.yml")
    moodline("init", starter), moodline("init", starter)
    assert read(starter / "endpoints.yml") == {
        **before,
        "event_broker": {"type": LISTENER, "delegate": before["event_broker"]},
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a:\n- x\n# tail\nb: 1", "a:\n- x\n- new\n# tail\nb: 1\n"),
        ("\ufeffa:\r\n    -   x  # why\r\n", "\ufeffa:\r\n    -   x  # why\r\n    - new\r\n"),
        ("a: null  # none\n", "a:  # none\n  - new\n"),
        ("a: []\n", "a:\n  - new\n"),
        ("a: [x,\n  y]\n", 'a: ["new", x,\n  y]\n'),
        ("# only this\n", "# only this\n\na:\n  - new\n"),
    ],
)
def test_an_edit_fits_the_files_own_layout(tmp_path, before, after):
    (tmp_path / "file.yml").write_bytes(before.encode())
    file = YamlFile(tmp_path / "file.yml")
    file.add("a", ["new"])
    assert file.text == after


def test_a_broken_file_stops_init_before_anything_is_written(starter):
    (starter / "credentials.yml").write_text("rest: [\n")
    before = contents(starter)
    assert "credentials.yml, line" in moodline("init", starter).stderr
    assert contents(starter) == before


def test_doctor_finds_what_is_wired_wrongly(starter):
    unwired = moodline("doctor", starter)
    assert unwired.returncode == 1
    assert all(name in unwired.stdout for name in (SCORER, POLICY, LISTENER, CHANNEL, "slots"))
    moodline("init", starter)
    assert moodline("doctor", starter).stdout.endswith("No faults.\n")
    (starter / "moodline.yml").write_text(
        "handoff: {action: action_x}\nstore: {secret_slots: [pn], url: 'postgresql://me:hunter2@127.0.0.1:9/x'}\n"
        "rules: [{name: a, when: {not: {intent: gret}}, action: empathize, response: utter_x}]\n"
    )
    printed = moodline("doctor", starter).stdout
    assert all(name in printed for name in ("action_x", "action_endpoint", '"pn"', "gret", "utter_x", "not available"))
    assert "hunter2" not in printed


def test_doctor_finds_a_model_from_before_init(shop, tmp_path):
    folder = shutil.copytree(ROOT / "rasa_project", tmp_path / "shop", ignore=shutil.ignore_patterns("models", ".*"))
    assert moodline("doctor", folder).returncode == 0
    (folder / "models").mkdir()
    shutil.copy(shop / "models/plain.tar.gz", folder / "models")
    assert f"trained without {SCORER} and {POLICY}" in moodline("doctor", folder).stdout
