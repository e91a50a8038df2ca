"""Recorded calls in the service and the console."""

import json
import re

import pytest
from playwright.sync_api import expect

from conftest import moodline, rows, write_settings
from moodline.conversation import TONES
from moodline.handoff.desk import Desk
from moodline.service import calls
from moodline.service.service import Request, Service
from pages import sign_in, tab
from services import KEY, service, signed_in
from synthetic_calls import SCRIPT, encoded, two_channels

ROLES = [speaker for speaker, _ in SCRIPT]
HEARD = [{"name": "heard", "when": {"tone": list(TONES)}, "action": "alert", "cap": 1}]


def recording():
    return encoded(two_channels()[0]).read()


def test_by_default_a_call_has_no_tone_and_is_read_once(tmp_path):
    desk = Desk(write_settings(tmp_path, rules=HEARD, handoff={"console": True}))
    with service(tmp_path) as bot:
        answers = [bot.post("/v1/calls", content=recording()).raise_for_status().json() for _ in range(2)]
        assert "tone" not in json.dumps(answers)
        assert answers[0]["is_new"]
        assert answers[1] == {"conversation": answers[0]["conversation"], "is_new": False, "turns": answers[0]["turns"]}
        assert [(row["speaker"], row["tone"], row["rule"]) for row in rows(desk, "turns")] == [
            (r, None, None) for r in ROLES
        ]
        assert (
            signed_in(bot).post("/v1/handoffs/take", json={"conversation": answers[0]["conversation"]}).status_code
            == 409
        )
        assert bot.post("/v1/calls", content=b"not audio").json()["field"] == "body"


def test_an_uploaded_call_has_a_page_and_its_speakers_can_be_swapped(browser, tmp_path):
    desk = Desk(write_settings(tmp_path, calls={"tone": True}, rules=HEARD))
    with service(tmp_path) as bot, tab(browser, bot.base_url.join("/#/conversations")) as page:
        sign_in(page, key=KEY)
        page.get_by_label("Recording").set_input_files(
            {"name": "a.wav", "mimeType": "audio/wav", "buffer": recording()}
        )
        page.get_by_role("button", name="Read the call").click()
        expect(page.get_by_role("img", name=re.compile(r"^Tone: 0:0\d"))).to_be_visible(timeout=300_000)
        expect(page.get_by_role("img", name=re.compile("^Mood: "))).to_be_visible()
        expect(page.get_by_role("log")).to_contain_text("Alert: heard")
        bot.post("/v1/calls?customer=right", content=recording()).raise_for_status()
        expect(page.get_by_role("log").get_by_role("listitem").first).to_contain_text("Customer")
    assert [(row["speaker"] == "customer", bool(row["tone"])) for row in rows(desk, "turns")] == [
        (r == "agent",) * 2 for r in ROLES
    ]


@pytest.mark.parametrize(("shadow", "recorded"), [(False, [False, True]), (True, [True, True])])
def test_of_a_calls_decisions_only_an_alert_is_carried_out(tmp_path, shadow, recorded):
    rules = [
        {"name": name, "when": {"turn": {"at_least": 1}}, "action": name, "cap": 1} for name in ("alert", "handoff")
    ]
    own = Service(write_settings(tmp_path, shadow=shadow, rules=rules, handoff={"console": True}))
    own.follower.stop()
    turns = calls.upload(Request(own, {}, None, encoded(two_channels()[0])))["turns"]
    assert ["recorded_only" in turn["decision"] for turn in turns if "decision" in turn] == recorded


def test_replay_tests_the_tone_in_a_transcript(tmp_path):
    write_settings(tmp_path, rules=[{"name": "shouts", "when": {"tone": "anger"}, "action": "handoff"}])
    record = {"turns": [{"speaker": "customer", "text": "I see", "tone": tone} for tone in ("calm", "anger")]}
    turns = json.loads(moodline("replay", "-", "--json", stdin=json.dumps(record), cwd=tmp_path).stdout)["turns"]
    assert ["decision" in turn for turn in turns] == [False, True]
