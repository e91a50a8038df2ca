"""Handoffs as the customer of a real bot meets them."""

import asyncio
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest
from rasa.core.channels.channel import CollectingOutputChannel
from rasa.core.tracker_store import InMemoryTrackerStore
from rasa.shared.core.events import AgentUttered

from bots import ANGRY, PERSON
from conftest import rows
from moodline.errors import StoreError
from moodline.rasa.holding import POLL
from servers import eventually, free_port

CONSOLE = {"console": True}


@pytest.fixture
def bot(start_bot):
    return start_bot(handoff=CONSOLE)


def waiting(bot, *before):
    operator, customer = bot.operator(), bot.customer()
    for text in before:
        customer(text)
    (notice,) = customer(PERSON)
    assert "cancel" in notice
    return operator, customer


def outcomes(bot):
    return [row["outcome"] for row in rows(bot.desk, "handoffs")]


@contextmanager
def locked(bot):
    with closing(sqlite3.connect(bot.desk.database.name, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield


def test_without_a_destination_a_handoff_is_only_recorded(start_bot):
    bot = start_bot()
    assert bot.customer()(PERSON) == ["Our team answers at help@example.com, Monday to Friday from 9 to 5."]
    (decision,) = eventually(lambda: [row["decision"] for row in rows(bot.desk, "turns") if row["action"]])
    assert (decision["rule"], decision["recorded_only"]) == ("asks_for_a_person", True)
    assert decision["values"]["wants_human"] > 0.7


def test_the_bot_is_silent_through_restart_expiry_reminders_and_a_lost_tracker(bot, monkeypatch):
    operator, customer = waiting(bot)
    assert [customer(text) for text in ("hello", PERSON, "/restart", "/session_start", "/ping")] == [[]] * 5
    with monkeypatch.context() as patch:
        patch.setattr(
            bot.agent.domain, "session_config", bot.agent.domain.session_config._replace(session_expiration_time=1e-9)
        )
        assert customer("/ping") == []
    output = CollectingOutputChannel()
    asyncio.run(bot.agent.trigger_intent("ping", [], output, customer.tracker))
    assert output.messages == []
    bot.agent.tracker_store = bot.agent.processor.tracker_store = InMemoryTrackerStore(bot.agent.domain, bot.listener)
    assert customer("still there?") == []
    assert customer.tracker.is_paused()
    assert outcomes(bot) == [None]
    operator.take(customer.id), operator.end(customer.id, "returned")
    assert customer("/ping")[2:] == ["Pong."]
    assert eventually(lambda: [row for row in rows(bot.desk, "turns") if row["held"] and row["text"] == "still there?"])


def test_messages_for_the_operator_never_fill_a_form_or_get_answered(bot):
    operator, customer = waiting(bot, "/unlock")
    operator.take(customer.id), customer("9999"), customer("track order 55120")
    operator.end(customer.id, "returned"), customer(POLL)
    assert customer("/nlu_fallback") == ["Sorry, I didn't get that. Could you put it another way?"]
    assert customer("thanks") == ["You're welcome."]
    assert (customer.tracker.get_slot("pin"), customer.tracker.get_slot("order_number")) == (None, None)


def test_replies_reach_a_rest_customer_once_and_in_order_and_are_in_the_tracker(bot):
    operator, customer = waiting(bot)
    operator.take(customer.id), operator.reply(customer.id, "One"), operator.reply(customer.id, "Two")
    assert customer("hello?")[1:] == ["One", "Two"]
    operator.reply(customer.id, "Three"), operator.end(customer.id, "closed")
    assert [customer(POLL), customer(POLL)] == [["Three", "Our own farewell."], []]
    assert [event.text for event in customer.tracker.events if event.type_name == "agent"] == ["One", "Two", "Three"]
    bot.stop()
    assert [row["text"] for row in rows(bot.desk, "turns") if row["author"] == "operator"] == ["One", "Two", "Three"]
    assert POLL not in str(rows(bot.desk, "turns"))


def test_with_no_operator_present_the_bot_says_so_and_answers(bot):
    customer = bot.customer()
    assert customer(PERSON)[1].startswith("Our team answers")
    assert (customer.lines(), outcomes(bot)) == (["nobody"], ["nobody"])


@pytest.mark.parametrize(("limit", "outcome"), [("wait", "timeout"), ("heartbeat", "vanished"), ("idle", "vanished")])
def test_a_customer_is_never_left_talking_to_nobody(start_bot, limit, outcome):
    bot = start_bot(handoff={**CONSOLE, limit: "2s"})
    operator, customer = waiting(bot)
    if limit != "wait":
        operator.take(customer.id)
    time.sleep(2.1)
    assert customer("/ping")[-1] == "Pong."
    assert (customer.lines()[-1], outcomes(bot)) == (outcome, [outcome])


def test_a_customer_can_cancel_the_wait_but_not_by_cancelling_an_order(bot):
    _, customer = waiting(bot)
    assert customer("cancel my order") == []
    assert len(customer("Cancel!")) == 1
    assert (customer.lines()[-1], outcomes(bot), customer("/ping")) == ("cancelled", ["cancelled"], ["Pong."])


def test_lasting_anger_hands_over_once(bot):
    operator, customer = bot.operator(), bot.customer()
    for text in ANGRY, "You are useless, I am furious", "What a joke. Worst shop ever!":
        customer(text)
    assert customer.tracker.is_paused()
    operator.take(customer.id), operator.end(customer.id, "returned"), customer("I am still furious about this!")
    assert outcomes(bot) == ["returned"]


def test_an_operator_can_step_in_unasked(bot):
    operator, customer = bot.operator(), bot.customer()
    customer("hello")
    eventually(lambda: rows(bot.desk, "turns"))
    operator.take(customer.id)
    assert customer("/ping") == customer.own_lines


def test_the_builders_action_runs_once_and_its_pause_is_its_own(start_bot):
    bot = start_bot(handoff={"action": "action_transfer"})
    customer = bot.customer()
    assert [customer(PERSON), customer(PERSON), customer(ANGRY)] == [["Ticket opened for asks_for_a_person."], [], []]
    assert outcomes(bot) == ["transferred"]


def test_when_the_builders_action_fails_the_bot_answers(start_bot):
    assert start_bot(handoff={"action": "action_missing"}).customer()(PERSON)[0].startswith("Our team answers")


def test_a_locked_database_loses_no_reply_and_leaves_no_ghost_handoff(bot):
    bot.operator()
    customer = bot.customer()
    with locked(bot):
        assert customer("/ping") == ["Pong."]
        assert customer(PERSON)[1].startswith("Our team answers")
    eventually(lambda: outcomes(bot) == ["nobody"])
    assert customer("/ping") == ["Pong."]
    eventually(lambda: [row["text"] for row in rows(bot.desk, "turns")].count("Pong.") == 2)


def test_with_the_database_locked_the_bot_stays_silent_and_the_customer_can_still_cancel(bot):
    _, customer = waiting(bot)
    with locked(bot):
        assert customer("/ping") == []
        assert len(customer("cancel")) == 1
        assert customer("/ping") == ["Pong."]
    eventually(lambda: outcomes(bot) == ["cancelled"])
    assert customer("/ping") == ["Pong."]


def test_a_handoff_whose_commit_was_never_confirmed_does_not_silence_the_bot(bot, monkeypatch):
    def cut_off(*arguments, hand_over=bot.desk.hand_over):
        hand_over(*arguments)
        raise StoreError("The connection broke after the commit.")

    monkeypatch.setattr(bot.desk, "hand_over", cut_off)
    bot.operator()
    customer = bot.customer()
    assert customer(PERSON)[1].startswith("Our team answers")
    eventually(lambda: outcomes(bot))
    assert customer("/ping") == ["Pong."]
    eventually(lambda: outcomes(bot) == ["nobody"])


def test_a_reply_waits_for_a_database_that_cannot_note_who_sends_it(bot):
    operator, customer = waiting(bot)
    operator.take(customer.id), operator.reply(customer.id, "One")
    with locked(bot):
        assert customer(POLL) == []
    assert eventually(lambda: customer(POLL))[1:] == ["One"]
    eventually(lambda: not bot.desk.standing(customer.id).unsent)


def test_a_reply_is_not_marked_as_sent_if_its_response_never_leaves(bot, monkeypatch):
    async def hang_up(_):
        raise asyncio.CancelledError

    operator, customer = waiting(bot)
    operator.take(customer.id), operator.reply(customer.id, "One")
    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(bot.agent.processor, "save_tracker", hang_up)
        customer(POLL)
    assert eventually(lambda: customer(POLL))[1:] == ["One"]


def test_a_correction_brings_the_turns_that_another_server_has_not_stored_yet(bot, monkeypatch):
    customer = bot.customer()
    with monkeypatch.context() as patch:
        patch.setattr(bot.listener, "publish", lambda event: None)
        customer("hello"), customer("fine, whatever")
    tracker = customer.tracker
    tracker.update(AgentUttered("", {"sentiment": "negative"}))
    asyncio.run(bot.agent.tracker_store.save(tracker))
    (correction,) = eventually(lambda: rows(bot.desk, "corrections"))
    assert [correction["history"][place]["text"] for place in (0, -1)] == ["hello", "fine, whatever"]


def test_with_no_database_at_all_the_bot_answers(start_bot):
    customer = start_bot(handoff=CONSOLE, store={"url": f"postgresql://none@127.0.0.1:{free_port()}/none"}).customer()
    assert len(customer(ANGRY)) == 2
    assert customer(PERSON)[1].startswith("Our team answers")


def test_cards_and_secret_answers_are_masked_in_the_store_and_in_webhooks(start_bot):
    rules = [
        {"name": "has_pin", "when": {"not": {"slots": {"pin": None}}}, "action": "alert", "cap": 1},
        {"name": "ping", "when": {"intent": "ping"}, "action": "handoff"},
    ]
    hook = f"http://127.0.0.1:{free_port()}/"
    bot = start_bot(handoff={"webhook": hook}, store={"secret_slots": ["pin"]}, rules=rules)
    customer = bot.customer()
    customer("my card is 4111 1111 1111 1111"), customer("/unlock"), customer("0000")
    assert customer("quince-77") == ["Unlocked with quince-77."]
    customer("/ping"), customer("as I said, QUINCE-77")
    bot.stop()
    texts = [row["text"] for row in rows(bot.desk, "turns")]
    assert {"my card is [card]", "[secret]", "Unlocked with [secret].", "as I said, [secret]"} <= set(texts)
    assert "0000" not in texts
    assert len(rows(bot.desk, "outbox")) == 2
    on_disk = b"".join(path.read_bytes() for path in bot.desk.settings.state.glob("moodline.db*")).lower()
    assert b"quince" not in on_disk
    assert b"4111 1111" not in on_disk
