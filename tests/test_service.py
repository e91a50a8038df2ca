import os
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from standardwebhooks import Webhook

from bots import ANGRY, PERSON
from conftest import ROOT, chat, moodline, program, rows, same, write_settings
from moodline.handoff.desk import Desk
from moodline.service.operations import operations
from servers import eventually, free_port, receiver, running
from services import TOKEN, service, signed_in, write


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def desk(request, tmp_path_factory):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    store = {"url": url, "secret_slots": ["pin"]}
    return Desk(write_settings(tmp_path_factory.mktemp("service"), handoff={"console": True}, store=store))


@pytest.fixture(scope="module")
def bot(desk):
    with service(desk.settings.path.parent) as bot:
        yield bot


@pytest.fixture
def operator(bot):
    return signed_in(bot)


def test_analyze_gives_the_librarys_mood(bot, scorer):
    turns = chat("Can it come by Friday?", "In seven weeks.", "Oh, wonderful.")
    assert same(bot.post("/v1/analyze", json={"turns": turns}).json(), scorer.score(turns))
    explained = bot.post("/v1/analyze", json={"text": ANGRY, "explain": True}).json()
    assert same(explained, scorer.score(ANGRY, explain=True))


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        (b"{", 400, None),
        pytest.param(b"[" * 100_000, 400, None, id="deep"),
        (b'{"text": NaN}', 400, None),
        (b"\xff", 400, None),
        (b"[]", 422, "body"),
        (b"{}", 422, "text"),
        (b'{"text": 5}', 422, "text"),
        (b'{"turns": []}', 422, "turns"),
        (b'{"turns": [{"text": "a"}, {"text": "b"}]}', 422, "turns"),
        (b'{"turns": [{"speaker": "customer", "text": "a"}, {"speaker": "agent"}]}', 422, "turns[1].text"),
        pytest.param(b'{"text": "%s"}' % (b"a" * 20_001), 422, "text", id="long"),
        pytest.param(b" " * 1_000_001, 413, None, id="large"),
        pytest.param([b" " * 600_000] * 2, 413, None, id="chunked"),
    ],
)
def test_errors_are_json_that_names_the_field(bot, body, status, field):
    answer = bot.post("/v1/analyze", content=iter(body) if isinstance(body, list) else body)
    assert (answer.status_code, answer.json().get("field")) == (status, field)
    assert answer.json()["error"]


def test_every_operation_is_closed_to_those_it_is_not_for(bot, operator):
    assert {one.path for one in operations() if not one.roles} == {"/health", "/v1/session"}
    for one in (one for one in operations() if one.roles):
        url = bot.base_url.join(one.path)
        for headers in {}, {"authorization": "Bearer wrong"}, {"authorization": "Bearer é".encode()}:
            assert httpx.request(one.method, url, headers=headers).status_code == 401
        for role, caller in ("bot", bot), ("operator", operator):
            assert role in one.roles or caller.request(one.method, url).status_code == 403
    assert [bot.get(f"/v1/{page}").status_code for page in ("handoffs", "conversation", "overview")] == [403] * 3
    assert bot.post("/v1/session", json={"name": "a", "key": TOKEN}).status_code == 401


@pytest.mark.parametrize(
    "headers", [{"origin": "http://other.example"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}]
)
def test_requests_from_other_sites_are_refused(operator, headers):
    assert operator.post("/v1/heartbeat", headers=headers).status_code == 403


def test_any_bot_gets_empathy_a_handoff_and_the_operators_replies(bot, operator):
    name = {"conversation": "a/b ?#"}
    upset = write(bot, *name.values(), ANGRY)
    assert (upset["decision"]["rule"], upset["answer"], len(upset["say"])) == ("upset", True, 1)
    write(bot, *name.values(), "I did not get that.", "agent")
    asked = write(bot, *name.values(), PERSON)
    assert (asked["owner"], asked["answer"], asked["say"][0]["line"]) == ("waiting", False, "handoff_asked")
    assert operator.get("/v1/handoffs").json()["handoffs"][0]["conversation"] == name["conversation"]
    operator.post("/v1/handoffs/take", json=name).raise_for_status()
    assert signed_in(bot, "second").post("/v1/handoffs/take", json=name).status_code == 409
    for _ in range(2):
        operator.post("/v1/handoffs/reply", json={**name, "id": "r1", "text": "Hello"}).raise_for_status()
    held = write(bot, *name.values(), "At last")
    assert (held["owner"], held["answer"], held["deliveries"][1]["text"]) == ("operator", False, "Hello")
    operator.post("/v1/handoffs/return", json=name).raise_for_status()
    waiting = bot.get("/v1/deliveries").json()["deliveries"]
    assert [one["line"] for one in waiting] == ["taken", None, "returned"]
    bot.post("/v1/deliveries/sent", json={**name, "ids": [one["id"] for one in waiting]}).raise_for_status()
    after = write(bot, *name.values(), "Thanks")
    assert (after["owner"], after["answer"], after["deliveries"]) == ("bot", True, [])
    overview = operator.get("/v1/overview").json()
    assert {"upset", "asks_for_a_person"} <= {rule["rule"] for rule in overview["rules"]}
    assert all(overview["after"][kind]["count"] for kind in ("empathize", "handoff"))


def test_a_customer_of_any_bot_can_cancel_the_wait(bot, operator):
    write(bot, "cancels", PERSON)
    answer = write(bot, "cancels", "cancel")
    assert (answer["owner"], answer["answer"], answer["deliveries"][0]["line"]) == ("bot", False, "cancelled")


def test_retried_turns_give_the_same_answer_and_are_stored_once(bot, desk):
    request = {
        "conversation": "retried",
        "new_session": True,
        "turns": [{"id": "1", "speaker": "customer", "text": ANGRY}],
    }
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: bot.post("/v1/turns", json=request).json(), range(6)))
    assert answers == [answers[0]] * 6
    assert [row["author"] for row in rows(desk, "turns") if row["conversation"] == "retried"] == [None, "moodline"]


def test_a_running_conversation_has_the_moods_of_its_transcript_and_no_secrets(bot, operator, scorer):
    turns = chat("Can it come by Friday?", "In seven weeks.", "Oh, wonderful.")
    moods = [write(bot, "running", turn["text"], turn["speaker"])["mood"] for turn in turns]
    assert same(moods[-1], scorer.score(turns))
    write(bot, "running", "it is 4711", slots={"pin": 4711}), write(bot, "running", "quince", secret=True)
    stored = operator.get("/v1/conversation", params={"conversation": "running"}).json()["turns"]
    assert [turn["text"] for turn in stored if turn["speaker"] == "customer"][-2:] == ["it is [secret]", "[secret]"]
    earlier = operator.get("/v1/conversation", params={"conversation": "running", "before": stored[2]["id"]}).json()
    assert earlier["turns"] == stored[:2]


def test_the_overview_names_the_intent_and_the_response_after_which_mood_falls(bot, operator):
    write(bot, "falls", "Can I get a refund?", intent="refund")
    write(bot, "falls", "No.", "agent", response="utter_no"), write(bot, "falls", ANGRY)
    overview = operator.get("/v1/overview?period=week").json()
    assert "refund" in [one["name"] for one in overview["falls"]["intent"]]
    assert "utter_no" in [one["name"] for one in overview["falls"]["response"]]
    assert overview["mood"][-1]["turns"] >= 2


def test_feedback_is_stored_once_and_the_last_label_counts(bot, desk):
    labels = ["negative", "negative", "neutral", "negative"]
    sent = [bot.post("/v1/feedback", json={"text": "Fine.", "sentiment": label}).json() for label in labels]
    assert [one["is_new"] for one in sent] == [True, False, True, True]
    assert [row["sentiment"] for row in rows(desk, "corrections") if row["state"] == "pending"] == [["negative"]]
    assert bot.post("/v1/feedback", json={"text": "a", "sentiment": "bad"}).json()["field"] == "sentiment"


def test_erasure_health_and_metrics(bot, operator):
    write(bot, "erased", "Hello")
    assert bot.delete("/v1/conversation?conversation=erased").json()["erased"]["turns"] == 1
    assert operator.get("/v1/conversation?conversation=erased").status_code == 404
    assert bot.get("/health").json() == {"status": "ok", "database": "up", "model": "base-1"}
    assert 'moodline_request_seconds_count{operation="bots.add_turns",status="200"}' in bot.get("/metrics").text


def test_schemathesis_finds_no_server_error(bot, operator, tmp_path):
    # It needs newer libraries than Rasa allows, so it gets an environment of its own.
    tool = [program("uv"), "tool", "run", "--quiet", "--python", "3.12", "schemathesis==4.32.5"]
    checks = "not_a_server_error,response_schema_conformance,content_type_conformance"
    for caller in bot, operator:
        options = ["-H", f"Authorization: {caller.headers['authorization']}", "-c", checks, "-n", "25", "--seed", "1"]
        command = [
            *tool,
            "run",
            str(bot.base_url.join("/openapi.json")),
            *options,
            "--phases",
            "examples,coverage,fuzzing",
        ]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, env={**os.environ, "PYENV_VERSION": "3.12"}
        )
        assert done.returncode == 0, done.stdout + done.stderr


def test_by_default_it_makes_private_secrets_and_binds_loopback(tmp_path):
    port = free_port()
    with running([program("moodline"), "serve", "--port", port], f"http://127.0.0.1:{port}/health", cwd=tmp_path):
        token = tmp_path / ".moodline/token"
        headers = {"authorization": f"Bearer {token.read_text().strip()}"}
        assert httpx.post(f"http://127.0.0.1:{port}/v1/analyze", json={"text": "Hi"}, headers=headers).is_success
        assert token.stat().st_mode & 0o077 == token.parent.stat().st_mode & 0o077 == 0
        socket.create_server(("127.0.0.2", port)).close()  # this would fail if it had bound every address
        assert "Use another --port" in moodline("serve", "--port", port, cwd=tmp_path).stderr


def test_moods_are_served_while_the_database_is_locked(tmp_path):
    with service(tmp_path) as bot, closing(sqlite3.connect(tmp_path / ".moodline/moodline.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with ThreadPoolExecutor(1) as thread:
            blocked = thread.submit(bot.post, "/v1/feedback", json={"text": "Hi", "sentiment": "neutral"})
            assert bot.post("/v1/analyze", json={"text": "Hi"}).is_success
            assert not blocked.done()
            assert blocked.result().status_code == 503


def test_a_webhook_and_a_correction_arrive_after_the_receiver_was_down_and_the_service_killed(tmp_path):
    port = free_port()
    desk = Desk(write_settings(tmp_path, handoff={"webhook": f"http://127.0.0.1:{port}/"}))
    with service(tmp_path) as bot:
        write(bot, "a", PERSON)
        eventually(lambda: rows(desk, "outbox")[0]["attempts"])
        bot.post("/v1/feedback", json={"text": "Fine.", "sentiment": "negative"}).raise_for_status()
    with receiver(port) as helpdesk, service(tmp_path):
        ((headers, body),) = eventually(lambda: helpdesk.got, 40)
    sent = Webhook((tmp_path / ".moodline/webhook-secret").read_text().strip()).verify(body, headers)
    assert (sent["data"]["transcript"][0]["text"], len(rows(desk, "corrections"))) == (PERSON, 1)


def test_the_docs_name_every_operation():
    docs = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [one.path for one in operations() if f"{one.method} {one.path}" not in docs] == []
