"""From corrections to a new active version, and back."""

import csv
import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

import bots
from conftest import ROOT, chat, moodline, program, rows, write_settings
from lessons import UNSEEN_CANCELLING, accepted_batch, flipped, ordinary
from moodline import Scorer
from moodline.errors import ConflictError
from moodline.handoff.desk import Desk
from moodline.settings import Settings
from moodline.versions import retraining, runs
from moodline.versions.batch import Batch
from moodline.versions.catalogue import Catalogue
from moodline.versions.importing import store_lessons
from moodline.versions.shelf import Shelf
from pages import sign_in, tab
from servers import eventually
from services import KEY, service, signed_in, write

PHASES = ["Starting", "Encoding", "Testing", "Training", "Checking", "Writing", "Storing"]


def states(desk):
    return sorted(row["state"] for row in rows(desk, "corrections"))


def cancelling(folder):
    mood = json.loads(moodline("score", UNSEEN_CANCELLING, "--json", cwd=folder).stdout)["turns"][0]["mood"]
    return mood["model"], mood["polarity"]


def imported(folder, name, text, *options):
    (folder / name).write_text(text, "utf-8")
    return moodline("feedback", "import", name, *options, cwd=folder)


def gathered(shelf):
    with shelf.database.read() as connection:
        return Batch.gather(connection, Catalogue(connection, shelf.manifest))


def labels():
    return [row["sentiment"] for row in rows(Desk(Settings.load()), "corrections")]


@pytest.fixture(scope="module")
def retrained(tmp_path_factory):
    """A folder with no settings, in which a spreadsheet was imported and learnt."""
    folder = tmp_path_factory.mktemp("retrained")
    with (folder / "labels.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        table = [(one.conversation, one.turns[-1].text, "|".join(one.sentiment)) for one in accepted_batch()]
        csv.writer(stream, delimiter=";").writerows([("ID", "Message", "Sentiment"), *table])
    assert moodline("feedback", "import", "labels.csv", cwd=folder).stdout.startswith("Imported 60 ")
    assert cancelling(folder) == ("base-1", "neutral")
    done = moodline("retrain", cwd=folder)
    assert "version-1 is active" in done.stdout, done.stdout + done.stderr
    return folder


@pytest.fixture
def project(retrained, tmp_path, monkeypatch):
    """A copy that has only the database, as another machine would."""
    shutil.copytree(retrained, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("versions"))
    monkeypatch.chdir(tmp_path)
    return Desk(Settings.load())


def test_a_retrained_version_is_used_in_its_folder_until_it_is_rolled_back(project, tmp_path):
    assert (cancelling(tmp_path), Scorer.load().manifest.name) == (("version-1", "negative"), "version-1")
    assert (cancelling(ROOT)[0], states(project)) == ("base-1", ["consolidated"] * 60)
    assert "needs at least 20 new corrections, and has 0" in moodline("retrain").stderr
    assert "* version-1" in moodline("versions").stdout
    assert "negative, not neutral: " in moodline("versions", "compare", "base-1", "1").stdout.split("version-1:")[1]
    moodline("versions", "rollback")
    assert (cancelling(tmp_path), states(project)) == (("base-1", "neutral"), ["pending"] * 60)
    assert "nothing to roll back" in moodline("versions", "rollback").stderr
    moodline("versions", "rollback", "version-1")
    assert (cancelling(tmp_path)[0], states(project)) == ("version-1", ["consolidated"] * 60)


def test_a_batch_that_was_rolled_back_is_not_due_again(project, tmp_path):
    moodline("versions", "rollback")
    shelf = Shelf(write_settings(tmp_path, learning={"every": "1s"}))
    assert not retraining.is_due(shelf)
    store_lessons(project.database, ordinary(1, seed=5), None)
    assert retraining.is_due(shelf)


def test_after_a_change_of_encoder_the_base_serves_and_all_corrections_are_learnt_anew(project, tmp_path):
    with project.database.write() as connection:
        connection.exec_driver_sql("UPDATE versions SET encoder_sha256 = 'of an earlier release'")
    assert cancelling(tmp_path)[0] == "base-1"
    batch = gathered(Shelf(project.settings))
    assert (batch.parent.name, len(batch.new), batch.earlier) == ("base-1", 60, {})


def test_a_swap_under_load_drops_no_request_in_the_service_or_in_rasa(project, shop, tmp_path):
    write_settings(tmp_path)
    customer = bots.Customer(bots.load(shop / "models/moodline.tar.gz", settings=tmp_path / "moodline.yml"))
    seen, stop = [], threading.Event()

    def ask(bot):
        while not stop.is_set():
            seen.append(bot.post("/v1/analyze", json={"text": f"Order {len(seen)}"}).raise_for_status().json()["model"])

    def in_rasa():
        assert customer("hello")
        return customer.tracker.latest_message.parse_data["mood"]["model"]

    with service(tmp_path) as bot, ThreadPoolExecutor(4) as threads:
        asking = [threads.submit(ask, bot) for _ in range(4)]
        try:
            for name in "version-1", "base-1", "version-1":
                moodline("versions", "rollback", name)
                eventually(lambda name=name: in_rasa() == name and seen[-1:] == [name])
        finally:
            stop.set()
    assert [future.exception() for future in asking] == [None] * 4


def test_kill_9_in_each_phase_loses_no_correction_and_leaves_the_old_version(project, tmp_path):
    moodline("versions", "rollback")
    for phase in PHASES:
        with subprocess.Popen([program("moodline"), "retrain"], stderr=subprocess.PIPE, text=True) as run:
            next(line for line in run.stderr if line.startswith(phase))
            if phase == "Encoding":
                assert "already running" in moodline("retrain").stderr
            run.kill()
        if phase == "Storing" and Scorer.load().manifest.name == "version-2":  # its one transaction was quicker
            assert states(project) == ["consolidated"] * 60
        else:
            assert (Scorer.load().manifest.name, states(project)) == ("base-1", ["pending"] * 60)
            assert "interrupted" in moodline("versions").stdout


def test_a_run_is_dropped_when_one_of_its_conversations_is_erased(new_desk):
    desk = new_desk()
    store_lessons(desk.database, accepted_batch(), None)
    shelf = Shelf(desk.settings, desk.database)
    with pytest.raises(ConflictError, match="erased or withdrawn"):
        retraining.retrain(shelf, lambda phase: desk.forget("request-0"))
    assert store_lessons(desk.database, accepted_batch(), None) == {"known": 59, "erased": 1}
    batch = gathered(shelf)
    assert (len(batch.new), batch.parent.name) == (59, "base-1")


def test_a_scheduled_run_reads_the_corrections_texts_once_and_gives_way_to_another(new_desk):
    desk, statements = new_desk(learning={"every": "1s"}), []
    store_lessons(desk.database, accepted_batch(), None)
    shelf = Shelf(desk.settings, desk.database)
    with new_desk().database.lock(runs.LOCK):
        assert retraining.retrain(shelf, pytest.fail, if_due=True) is None

    def note(_connection, _cursor, statement, *_):
        statements.append(statement)

    sa.event.listen(sa.engine.Engine, "before_cursor_execute", note)
    try:
        assert retraining.is_due(shelf)
        with pytest.raises(SystemExit, match="starting"):
            retraining.retrain(shelf, sys.exit, if_due=True)
    finally:
        sa.event.remove(sa.engine.Engine, "before_cursor_execute", note)
    assert sum("corrections.history" in statement for statement in statements) == 2  # the new, and the earlier


def test_only_one_process_gets_the_lock(new_desk):
    with new_desk().database.lock("a") as first, new_desk().database.lock("a") as second:
        assert (first, second) == (True, False)
    with new_desk().database.lock("a") as later:
        assert later


def test_a_refused_batch_stays_to_be_reviewed_and_withdrawn(tmp_path):
    desk = Desk(write_settings(tmp_path))
    store_lessons(desk.database, flipped(ordinary(100), 0.3), None)
    refused = moodline("retrain", cwd=tmp_path)
    assert (refused.returncode, "failed" in refused.stdout, "Refused" in refused.stdout) == (3, True, True)
    assert (cancelling(tmp_path)[0], states(desk)) == ("base-1", ["pending"] * 100)
    assert "(doubted)" in moodline("feedback", "list", cwd=tmp_path).stdout.splitlines()[0]
    moodline("feedback", "withdraw", "--doubted", cwd=tmp_path)
    assert 15 <= states(desk).count("withdrawn") <= 40


def test_two_services_on_a_schedule_retrain_once_and_both_get_the_version(postgres, tmp_path):
    fields = {"store": {"url": postgres.new_database()}, "learning": {"every": "1s"}}
    for name in "ab":
        (tmp_path / name).mkdir()
        desk = Desk(write_settings(tmp_path / name, **fields))
    store_lessons(desk.database, accepted_batch(), None)
    with service(tmp_path / "a") as first, service(tmp_path / "b") as second:
        eventually(lambda: rows(desk, "runs"), 60)
        assert second.post("/v1/retrain").json()["run"]["seq"] == 1
        first.post("/v1/feedback", json={"text": "This came during the run", "sentiment": "neutral"})
        eventually(lambda: {bot.get("/health").json()["model"] for bot in (first, second)} == {"version-1"}, 600)
        assert first.get("/v1/retrain").json()["corrections"] == {"pending": 1, "consolidated": 60}
        assert first.post("/v1/retrain").status_code == 409
    assert len(rows(desk, "runs")) == 1


def test_in_the_console_review_a_turn_retrain_and_roll_back(browser, tmp_path):
    desk = Desk(write_settings(tmp_path))
    store_lessons(desk.database, accepted_batch(), None)
    with service(tmp_path) as bot, tab(browser, bot.base_url.join("/#/review")) as page:
        write(bot, "plain", "What are your opening hours?"), write(bot, "unsure", "hm, ok then")
        assert [one["conversation"] for one in signed_in(bot).get("/v1/review").json()["review"]] == ["unsure", "plain"]
        sign_in(page, key=KEY)
        expect(page.get_by_text("hm, ok then")).to_be_visible()
        page.keyboard.press("3")
        expect(page.get_by_text("What are your opening hours?")).to_be_visible()
        page.get_by_role("link", name="Learning").click()
        page.get_by_role("row").filter(has_text="hm, ok then").get_by_role("button", name="Withdraw").click()
        expect(page.get_by_text("60 corrections pending")).to_be_visible()
        page.get_by_role("button", name="Retrain now").click()
        expect(page.get_by_text("0 corrections pending, 60 learnt")).to_be_visible(timeout=600_000)
        page.get_by_role("button", name="Make active").click()
        expect(page.get_by_text("60 corrections pending, 0 learnt")).to_be_visible()


def test_import_reads_three_levels_five_levels_and_sets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "1 customer turns without a label" in imported(tmp_path, "a.csv", "Text,Label\nugh,Negative\nok,\n").stdout
    imported(tmp_path, "b.csv", "text;sentiment\nbad;negative\nawful;Very negative\n")
    turns = chat("Hi", "No.", "Great.")
    turns[2]["sentiment"] = ["negative", "neutral"]
    imported(tmp_path, "c.jsonl", json.dumps({"turns": turns}), "--levels", "5")
    assert labels() == [["very_negative", "negative"], ["negative"], ["very_negative"], ["negative", "neutral"]]
    assert "Imported 0 corrections; 2 already stored" in moodline("feedback", "import", "b.csv").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,sentiment\na,neutral\nb,negtive\n", 'line 3, turn 1: "sentiment" has no value "negtive"'),
        ("text,label\na,neutral\nb,negtive\n", 'line 3, turn 1: "label" has no value "negtive"'),
        ("text,stars\na,5\n", 'Add a column "sentiment"'),
    ],
)
def test_a_file_with_a_mistake_stores_nothing(tmp_path, text, message):
    assert message in imported(tmp_path, "bad.csv", text).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.csv"]
