import json
import os

import pytest

from bots import ANGRY, PERSON
from conftest import chat, moodline

RECORDS = [
    {"id": "calm", "shop": "north", "turns": chat("When do you open?", "At nine.", "Thanks")},
    {"id": "cross", "turns": chat(ANGRY, "I did not get that.", PERSON)},
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "chats.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    return tmp_path


def decisions(printed):
    turns = [turn for line in printed.splitlines() for turn in json.loads(line)["turns"]]
    return [(turn["text"], turn["decision"]["rule"]) for turn in turns if "decision" in turn]


def test_json_has_the_input_with_moods_and_decisions(folder):
    printed = moodline("replay", "chats.jsonl", "--json", cwd=folder).stdout
    assert decisions(printed) == [(ANGRY, "upset"), (PERSON, "asks_for_a_person")]
    assert printed.splitlines()[0] == moodline("score", "chats.jsonl", "--json", cwd=folder).stdout.splitlines()[0]


def test_the_summary_says_how_often_and_where_and_what_a_change_would_do(folder):
    (folder / "new.yml").write_text("rules: [{name: upset, when: {polarity: negative}, action: alert, cap: 1}]")
    printed = moodline("replay", "chats.jsonl", "--compare", "new.yml", cwd=folder).stdout
    assert f"upset (empathize): 1 time in 1 conversation (50.0%)\n    cross, turn 1: {ANGRY}" in printed
    assert "bad_forecast (alert): never" in printed
    assert "upset (empathize) -> upset (alert): 1 time" in printed


def test_json_is_utf8_whatever_the_terminal_can_show(tmp_path):
    windows = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    printed = moodline("replay", "-", "--json", stdin='{"text": "好 \\ud83d"}', cwd=tmp_path, env=windows).stdout
    assert json.loads(printed)["turns"][0]["text"] == "好 \ud83d"


def test_replaying_the_store_or_the_tracker_gives_the_decisions_that_were_made_live(start_bot, tmp_path):
    rules = [
        {"name": "lost", "when": {"fallbacks": {"at_least": 2}}, "action": "handoff"},
        {"name": "order", "when": {"slots": {"order_number": "55120"}}, "action": "alert", "cap": 1},
        {"name": "upset", "when": {"polarity": "negative"}, "action": "empathize", "cap": 1},
    ]
    bot = start_bot(rules=rules)
    customer = bot.customer()
    for text in ANGRY, "/nlu_fallback", "track order 55120", "/nlu_fallback":
        customer(text)
    bot.stop()
    events = [event.as_dict() for event in customer.tracker.events]
    live = [
        (e["text"], d["rule"]) for e in events if (d := e.get("parse_data", {}).get("moodline", {}).get("decision"))
    ]
    assert [rule for _, rule in live] == ["upset", "order", "lost"]
    assert decisions(moodline("replay", "--json", cwd=tmp_path).stdout) == live
    assert (
        decisions(moodline("replay", "-", "--json", cwd=tmp_path, stdin=json.dumps({"events": events})).stdout) == live
    )
