"""Two Rasa servers with Redis and the PostgreSQL tracker store, two services, and no shared disk."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from bots import ANGRY, PERSON, say, socket_of
from conftest import long_chats, rows, same
from fleet import BOTS, SERVICES, Fleet
from lessons import UNSEEN_CANCELLING, accepted_batch
from moodline.handoff.operator import Operator
from moodline.rasa.holding import POLL
from moodline.versions.importing import store_lessons
from servers import eventually
from services import TOKEN, client, signed_in, write


@pytest.fixture(scope="module")
def fleet(shop, postgres, tmp_path_factory):
    settings = {"handoff": {"console": True, "heartbeat": "1h"}, "store": {"url": postgres.new_database()}}
    folder, model = tmp_path_factory.mktemp("fleet"), shop / "models/moodline.tar.gz"
    with Fleet(folder, model, postgres.new_database(), settings) as fleet:
        fleet.start_all()
        Operator(fleet.desk, "first").beat()
        yield fleet


@pytest.fixture
def replicas(fleet):
    """Both bots' addresses, and an operator who is present."""
    return [fleet.urls[name] for name in BOTS], fleet.desk, Operator(fleet.desk, "first")


@pytest.fixture
def services(fleet):
    with client(fleet.urls[SERVICES[0]], TOKEN) as first, client(fleet.urls[SERVICES[1]], TOKEN) as second:
        yield first, second


def at_once(call, targets):
    with ThreadPoolExecutor(len(targets)) as threads:
        return list(threads.map(call, targets))


def mood_in_rasa(url, sender, text):
    say(url, sender, text)
    return requests.get(f"{url}/conversations/{sender}/tracker", timeout=60).json()["latest_message"]["mood"]


def test_a_conversation_that_hops_gets_the_same_moods_and_decisions(replicas):
    urls, desk, _ = replicas
    for number, text in enumerate(["hello", ANGRY, "track my order", "still useless", "55120", "great, thanks"]):
        say(urls[0], "stays", text), say(urls[number % 2], "hops", text)

    def stored(name):
        own = [row for row in rows(desk, "turns") if row["conversation"] == name and row["mood"]]
        return [[row["mood"], row["rule"] or ""] for row in sorted(own, key=lambda row: row["time"])]

    eventually(lambda: len(stored("stays")) == len(stored("hops")) == 6)
    assert same(stored("hops"), stored("stays"))


def test_a_long_conversation_that_a_server_meets_cold_is_scored_from_its_whole_history(replicas, scorer):
    urls, *_ = replicas
    turns = [turn for part in long_chats(8) for turn in part]
    kinds = {"customer": {"event": "user", "parse_data": {}}, "agent": {"event": "bot"}}
    events = [{**kinds[turn["speaker"]], "text": turn["text"]} for turn in turns]
    events.append({"event": "action", "name": "action_listen"})
    say(urls[0], "long", "/session_start")  # or Rasa would start the session after these events' times
    requests.post(f"{urls[0]}/conversations/long/tracker/events", json=events, timeout=60).raise_for_status()
    whole = scorer.score([*turns, {"speaker": "customer", "text": "hello again"}])
    assert same(mood_in_rasa(urls[1], "long", "hello again"), whole)


def test_a_conversation_that_hops_between_services_gets_the_same_moods_and_decisions(services):
    for number, text in enumerate(["hello", ANGRY, "track my order", "55120", "great, thanks"]):
        stays, hops = write(services[0], "api-stays", text), write(services[number % 2], "api-hops", text)
        assert same(hops["mood"], stays["mood"])
        assert (hops["decision"] or {}).get("rule") == (stays["decision"] or {}).get("rule")


def test_a_turn_that_reaches_both_services_is_stored_once_and_hands_over_once(fleet, services):
    answers = at_once(lambda service: write(service, "twice", PERSON, id="same"), services * 2)
    assert [(answer["owner"], answer["say"]) for answer in answers] == [("waiting", answers[0]["say"])] * 4
    counts = [[row["conversation"] for row in rows(fleet.desk, name)].count("twice") for name in ("turns", "handoffs")]
    assert counts == [2, 1]


def test_a_reply_that_reaches_both_services_is_heard_once_from_either_bot(replicas, services):
    urls, desk, _ = replicas
    say(urls[0], "served", PERSON)
    operators, reply = list(map(signed_in, services)), {"conversation": "served", "id": "same", "text": "Once"}
    operators[0].post("/v1/handoffs/take", json={"conversation": "served"}).raise_for_status()
    at_once(lambda operator: operator.post("/v1/handoffs/reply", json=reply).raise_for_status(), operators)
    heard = []

    def all_is_sent():
        heard.extend(text for texts in at_once(lambda url: say(url, "served", POLL), urls) for text in texts)
        return not desk.standing("served").unsent

    eventually(all_is_sent, 60)
    assert heard[1:] == ["Once"]


def test_one_handoff_and_each_reply_once_wherever_the_customer_writes(replicas):
    urls, desk, operator = replicas
    with ThreadPoolExecutor(4) as threads:
        assert sum(map(len, threads.map(lambda url: say(url, "both", PERSON), urls * 2))) == 1
        operator.take("both"), operator.reply("both", "One"), time.sleep(1), operator.end("both", "returned")
        heard = [text for replies in threads.map(lambda url: say(url, "both", POLL), urls * 2) for text in replies]
    assert (len(heard), heard[1]) == (3, "One")
    assert say(urls[1], "both", "/nlu_fallback")[0].startswith("Sorry, I didn't")
    assert say(urls[0], "both", "/ping") == ["Pong."]
    assert [row["conversation"] for row in rows(desk, "handoffs")].count("both") == 1


def test_a_reply_goes_out_from_the_server_that_holds_the_socket(replicas):
    urls, _, operator = replicas
    with socket_of(urls[0], "moves") as (write, hear):
        write(PERSON), hear(), operator.take("moves"), hear()
    with socket_of(urls[1], "moves") as (_, hear):
        operator.reply("moves", "One"), operator.reply("moves", "Two")
        assert [hear(), hear()] == ["One", "Two"]
        time.sleep(1)


def test_a_retrain_asked_of_both_services_runs_once_and_its_version_reaches_all_four(replicas, services):
    """This comes last, because it changes the model."""
    urls, desk, _ = replicas
    store_lessons(desk.database, accepted_batch(), None)
    runs = at_once(lambda service: service.post("/v1/retrain").raise_for_status().json()["run"]["seq"], services)
    eventually(lambda: {service.get("/health").json()["model"] for service in services} == {"version-1"}, 900)
    learnt = services[0].post("/v1/analyze", json={"text": UNSEEN_CANCELLING}).json()
    for url in urls:
        eventually(lambda url=url: same(mood_in_rasa(url, str(time.time_ns()), UNSEEN_CANCELLING), learnt), 60)
    assert (runs, len(rows(desk, "runs")), learnt["polarity"]) == ([1, 1], 1, "negative")
