"""The bot apologises, and otherwise answers exactly as it did without Moodline."""

import json
import logging
import shutil
import subprocess
from pathlib import Path

import pytest
import rasa

import bots
from bots import ANGRY, PERSON, Customer
from conftest import moodline, program, rows
from moodline.rules import Rules
from servers import eventually

SCRIPTS = {
    "rule": ["hello", "what are your opening hours", ANGRY, "thanks"],
    "story": ["/order_cake", "/order_cake", "/ping", "/order_cake"],
    "form": ["/unlock", "0000", "4711", "I want a refund", "55120", "/affirm"],
    "interrupted form": ["track my order", "what are your opening hours", "how can I pay", "48213"],
    "abandoned form": ["track my order", "no", "hello"],
    "custom action": ["/ask_stock", "/ask_stock"],
    "fallback": ["/nlu_fallback", "/nlu_fallback", "track my order", "/nlu_fallback", "/nlu_fallback", "48213"],
}
EXPECTED = {"story": "cake is ordered", "form": "Done", "interrupted form": "Order 48213", "custom action": "Seven"}


def always(first_turn, **more):
    return [{"name": "always", "when": {"turn": {"at_least": first_turn}}, "action": "empathize", **more}]


@pytest.fixture(scope="module", params=["rules", "TED"])
def pair(request, shop, shop_agent, actions, tmp_path_factory):
    """The same bot without and with Moodline."""
    if request.param == "rules":
        return bots.load(shop / "models/plain.tar.gz", actions), shop_agent
    folder = bots.plain_shop(tmp_path_factory.mktemp("ted") / "shop")
    shutil.copytree(shop / ".rasa", folder / ".rasa")
    with bots.edited(folder / "config.yml") as config:
        # At its usual rate, TED ends so unsure of one short story that the fallback may win.
        options = {"epochs": 200, "max_history": 6, "learning_rate": 0.003, "constrain_similarities": True}
        config["policies"][-1] = {"name": "TEDPolicy", "random_seed": 1, **options}
    plain = bots.train(folder, "plain")
    bots.add_moodline(folder)
    return bots.load(plain, actions), bots.load(bots.train(folder, "moodline"), actions)


@pytest.mark.parametrize("first_turn", [1, 2])
@pytest.mark.parametrize("script", SCRIPTS)
def test_after_empathy_the_bot_answers_as_it_would_have(pair, start_bot, script, first_turn):
    plain, customer = Customer(pair[0]), start_bot(pair[1], rules=always(first_turn)).customer()
    for number, text in enumerate(SCRIPTS[script], 1):
        usual, replies = plain(text), customer(text)
        assert usual
        if number >= first_turn and (number - first_turn) % 2 == 0:
            assert replies.pop(0) == customer.own_lines[-1]
        assert replies == usual
    assert EXPECTED.get(script, "") in replies[0]


def test_a_story_goes_on_after_a_handoff_even_through_fallbacks(pair, start_bot):
    bot = start_bot(pair[1], handoff={"console": True})
    operator, customer = bot.operator(), bot.customer()
    customer("/order_cake"), customer(PERSON), operator.take(customer.id), customer("/order_cake")
    operator.end(customer.id, "returned")
    assert customer("/nlu_fallback")[-1].startswith("Sorry, I didn't get that")
    assert [reply[:5] for reply in customer("/nlu_fallback")] == ["Sorry"]
    assert customer("/order_cake") == ["Gift-wrapped?"]


def test_rasas_starter_project_passes_its_stories_and_answers_the_same(tmp_path):
    folder = shutil.copytree(Path(rasa.__file__).parent / "cli/initial_project", tmp_path / "starter")
    plain = bots.load(bots.train(folder, "plain", "domain.yml"))
    bots.add_moodline(folder)
    model = bots.train(folder, "moodline", "domain.yml")
    assert moodline("doctor", folder).returncode == 0
    command = [program("rasa"), "test", "core", "-m", model, "-s", "tests", "--fail-on-prediction-errors", "--no-plot"]
    subprocess.run(command, cwd=folder, check=True)
    assert json.loads((folder / "results/story_report.json").read_text())["conversation_accuracy"]["accuracy"] == 1
    agent, lines = bots.load(model), []
    for script in (
        ["hello", "I am so sad", "no"],
        ["hi", "great"],
        ["hey", "I feel horrible", "yes"],
        ["are you a bot?"],
    ):
        before, customer = Customer(plain), Customer(agent)
        for text in script:
            assert [reply for reply in customer(text) if reply not in customer.own_lines] == before(text)
        lines += customer.lines()
    assert "empathy_sad" in lines


def test_by_default_an_upset_customer_gets_empathy_but_not_twice_running(start_bot):
    customer = start_bot().customer()
    assert [len(customer(text)) for text in ("hello", ANGRY, "useless bot, this is awful")] == [1, 2, 1]


def test_no_empathy_in_a_language_that_the_bot_does_not_speak(start_bot):
    text = "Das ist eine Unverschämtheit, ich warte schon seit drei Wochen!"
    english = start_bot().customer()
    english(text)
    assert not english.own_lines
    german = start_bot(languages=["en", "de"]).customer()
    assert "leid" in german(text)[0] or "Entschuldig" in german.own_lines[0]


def test_a_line_gives_way_to_the_builders_response(start_bot):
    assert start_bot(rules=always(1, response="utter_own_sorry")).customer()("/ping") == ["Our own apology.", "Pong."]


def test_shadow_mode_records_everything_and_says_nothing(start_bot):
    bot = start_bot(shadow=True, handoff={"console": True})
    bot.operator()
    customer = bot.customer()
    assert [len(customer(text)) for text in (ANGRY, PERSON)] == [1, 1]
    decided = eventually(lambda: [row["decision"] for row in rows(bot.desk, "turns") if row["action"]][1:])
    assert decided[0]["action"] == "handoff"
    assert decided[0]["recorded_only"]
    assert not rows(bot.desk, "handoffs")


@pytest.mark.parametrize("command", ["/restart", "/session_start"])
def test_slots_outlast_a_button_press_and_a_fallback_but_not_the_session(start_bot, shop_agent, monkeypatch, command):
    carrying = shop_agent.domain.session_config._replace(carry_over_slots=True)
    monkeypatch.setattr(shop_agent.domain, "session_config", carrying)
    customer = start_bot(rules=[]).customer()
    customer(ANGRY), customer("/nlu_fallback")
    assert customer("/ask_mood") == ["You seem unhappy."]
    customer(command)
    assert customer.tracker.get_slot("moodline_polarity") is None
    assert customer("/ask_mood") == ["You seem fine."]


def test_a_rule_of_the_bot_can_turn_on_the_mood_of_the_same_message(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "config.yml").write_text("pipeline:\n- name: KeywordIntentClassifier\npolicies:\n- name: RulePolicy\n")
    domain = {"intents": ["parcel"], "responses": {f"utter_{p}": [{"text": p}] for p in ("negative", "neutral")}}
    bots.YAML().dump(domain, tmp_path / "domain.yml")
    steps = [
        [{"intent": "parcel"}, {"slot_was_set": [{"moodline_polarity": polarity}]}, {"action": f"utter_{polarity}"}]
        for polarity in ("negative", "neutral")
    ]
    rules = [{"rule": f"rule {number}", "steps": own} for number, own in enumerate(steps)]
    bots.YAML().dump(
        {"nlu": [{"intent": "parcel", "examples": "- parcel\n"}], "rules": rules}, tmp_path / "data/all.yml"
    )
    with (tmp_path / "config.yml").open("a") as config:
        config.write("language: en\nassistant_id: test\n")
    bots.add_moodline(tmp_path)
    with bots.edited(tmp_path / "domain.yml") as domain:
        domain["slots"]["moodline_polarity"]["influence_conversation"] = True
    customer = Customer(bots.load(bots.train(tmp_path, "bot", "domain.yml")))
    assert customer("where is my parcel") == ["neutral"]
    assert customer("my parcel is lost again, this is a disgrace")[-1] == "negative"


def test_the_bot_answers_when_the_rules_fail(start_bot, monkeypatch, caplog):
    monkeypatch.setattr(Rules, "decide", lambda _, course, turn: {}[turn.text])
    with caplog.at_level(logging.ERROR):
        assert start_bot().customer()("/ping") == ["Pong."]
    assert "KeyError" in caplog.text
    assert "/ping" not in caplog.text


def test_a_mistake_in_the_settings_is_reported_at_start_and_the_bot_answers(shop, tmp_path, caplog):
    (tmp_path / "moodline.yml").write_text("shadow: false\nhandof: {}\n")
    agent = bots.load(shop / "models/moodline.tar.gz", settings=tmp_path / "moodline.yml")
    assert 'line 2: there is no key "handof". Did you mean "handoff"?' in caplog.text
    assert Customer(agent)("/ping") == ["Pong."]
