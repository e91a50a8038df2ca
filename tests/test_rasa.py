import json
import logging
import uuid

import pytest
import requests
from rasa.shared.nlu.training_data.message import Message

from bots import serving
from conftest import moodline, same
from moodline import Scorer
from moodline.rasa import MoodScorer


@pytest.fixture(scope="module")
def url(example):
    with serving(example, "models", "--enable-api") as url:
        yield url


def talk(url, *texts):
    """The bot's answer to each text, the tracker afterwards, and each message's mood in it."""
    sender, replies = uuid.uuid4().hex, []
    for text in texts:
        answer = requests.post(f"{url}/webhooks/rest/webhook", json={"sender": sender, "message": text}, timeout=60)
        replies.append(" ".join(reply["text"] for reply in answer.json()))
    tracker = requests.get(f"{url}/conversations/{sender}/tracker?include_events=ALL", timeout=60).json()
    return replies, tracker, [e["parse_data"].get("mood") for e in tracker["events"] if e["event"] == "user"]


def test_moods_in_the_tracker_depend_on_the_history(url):
    *_, calm = talk(url, "hello", "where is my parcel?")
    *_, upset = talk(url, "this is ridiculous, I have asked three times", "where is my parcel?", "where is my parcel?")
    assert (calm[-1]["polarity"], upset[-1]["polarity"]) == ("neutral", "negative")


def test_form_and_fallback_turns_count_and_the_saved_tracker_scores_the_same(url, scorer):
    texts = ["/nlu_fallback", "track my order", "what are your opening hours", "48213", "thanks"]
    replies, tracker, moods = talk(url, *texts)
    assert "rewind" in [event["event"] for event in tracker["events"]]
    assert "Order 48213" in replies[3]
    turns = [
        {"speaker": s, "text": t}
        for pair in zip(texts, replies, strict=True)
        for s, t in zip(("user", "bot"), pair, strict=True)
    ]
    assert same(moods[1:], [scorer.score(turns[:end]) for end in (3, 5, 7, 9)])
    saved = json.loads(moodline("score", "--json", stdin=json.dumps(tracker)).stdout)
    assert same(moods[1:], [turn["mood"] for turn in saved["turns"] if turn["speaker"] == "customer"][1:])


@pytest.mark.parametrize("command", ["/restart", "/session_start"])
def test_history_ends_with_the_session(url, scorer, command):
    *_, moods = talk(url, "this is useless", command, "hello")
    assert same(moods[-1], scorer.score("hello"))


def test_a_refund_works_with_buttons(url):
    replies, *_ = talk(url, "I want a refund", "55120", "/affirm")
    assert "refund for order 55120" in replies[1]
    assert replies[2].startswith("Done")


def test_parsing_without_a_conversation_keeps_intent_and_entities(url, scorer):
    parsed = requests.post(f"{url}/model/parse", json={"text": "track order 55120"}, timeout=60).json()
    assert (parsed["intent"]["name"], [entity["value"] for entity in parsed["entities"]]) == ("track_order", ["55120"])
    assert same(parsed["mood"], scorer.score("track order 55120"))


def message():
    return Message({"text": "my secret", "intent": {"name": "greet"}, "entities": []})


def test_the_component_adds_a_mood_and_nothing_else():
    (scored,) = MoodScorer(MoodScorer.get_default_config()).process([message()])
    assert scored.data.pop("mood")["model"]
    assert scored.data == message().data


def test_a_failure_leaves_the_message_alone_and_is_logged_without_its_text(monkeypatch, caplog):
    component = MoodScorer(MoodScorer.get_default_config())
    monkeypatch.setattr(Scorer, "score", lambda _, turns: {}[turns[-1].text])
    with caplog.at_level(logging.ERROR):
        assert component.process([message()])[0].data == message().data
    assert "KeyError" in caplog.text
    assert "secret" not in caplog.text


def test_a_missing_model_does_not_stop_the_bot(tmp_path, caplog):
    component = MoodScorer({**MoodScorer.get_default_config(), "model": str(tmp_path)})
    assert component.process([message()])[0].data == message().data
    assert "has no model.json" in caplog.text
