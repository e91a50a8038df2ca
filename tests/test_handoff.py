import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from standardwebhooks import Webhook

from conftest import rows
from moodline.decision import Decision
from moodline.errors import ConflictError, NotFoundError
from moodline.handoff.operator import Operator
from moodline.handoff.outbox import send_due
from moodline.handoff.queue import read_queue
from moodline.store.entries import Entry
from moodline.store.tables import outbox
from servers import receiver
from turns import escalated, mood, said


@pytest.fixture
def desk(new_desk):
    desk = new_desk(handoff={"console": True})
    Operator(desk, "first").beat()
    return desk


def at_once(call, count=8):
    def attempt(number):
        try:
            return call(number)
        except ConflictError:
            return None

    with ThreadPoolExecutor(count) as threads:
        return [result for result in threads.map(attempt, range(count)) if result]


def test_one_handoff_at_a_time_however_often_it_is_triggered(desk):
    assert len({handoff.id for handoff in at_once(lambda _: desk.hand_over("a", escalated(), []))}) == 1
    assert len(rows(desk, "handoffs")) == 1


def test_two_operators_cannot_take_the_same_conversation(desk):
    desk.hand_over("a", escalated(), [])
    (taken,) = at_once(lambda number: Operator(desk, f"operator {number}").take("a"))
    for step in lambda other: other.reply("a", "Hello"), lambda other: other.end("a", "closed"):
        with pytest.raises(ConflictError, match=taken.operator):
            step(Operator(desk, "other"))
    with pytest.raises(NotFoundError):
        Operator(desk, "other").take("unknown")


def test_a_retried_reply_is_sent_once(desk):
    desk.hand_over("a", escalated(), [])
    operator = Operator(desk, "first")
    operator.take("a"), operator.take("a"), at_once(lambda _: operator.reply("a", "Card 4111111111111111?", "same"))
    assert [delivery.line or delivery.text for delivery in desk.standing("a").unsent] == ["taken", "Card [card]?"]


def test_only_an_operator_of_the_queue_counts_as_present(desk):
    Operator(desk, "first").beat(["billing"])
    assert [desk.hand_over(queue, escalated(queue=queue), []).state for queue in ("billing", "x")] == [
        "waiting",
        "closed",
    ]


def test_an_operator_who_answered_is_not_idle_until_the_customer_writes(new_desk):
    desk = new_desk(handoff={"console": True, "idle": "1s"})
    operator = Operator(desk, "first")
    operator.beat(), desk.hand_over("a", escalated(), []), operator.take("a"), operator.reply("a", "Which order?")
    time.sleep(1.1), desk.sweep(), desk.record([Entry("a", said("55120", held=True))])
    assert desk.standing("a").handoff
    time.sleep(1.1), desk.sweep()
    assert desk.standing("a").unsent[-1].line == "vanished"


def test_the_queue_goes_by_priority_then_risk_and_wait(desk):
    for name, risk, priority in (
        ("low", 0.9, "low"),
        ("older", 0.3, "normal"),
        ("newer", 0.3, "normal"),
        ("risky", 0.9, "normal"),
        ("urgent", 0, "urgent"),
    ):
        desk.hand_over(name, escalated(felt=mood(risk=risk), priority=priority), [])
    with desk.database.read() as connection:
        order = [item.handoff.conversation for item in read_queue(connection, desk.settings)]
    assert order == ["urgent", "risky", "older", "newer", "low"]


def test_any_order_of_steps_keeps_one_owner_and_tells_the_customer_of_each_end(desk):
    operators = {name: Operator(desk, name) for name in ("first", "second")}

    @settings(suppress_health_check=list(HealthCheck), max_examples=15)
    @given(
        st.lists(st.tuples(st.sampled_from(["ask", "take", "returned", "cancel"]), st.sampled_from(list(operators))))
    )
    def check(steps):
        name, owner, ends = str(time.time_ns()), None, 0
        desk.record([Entry(name, said())])
        for step, who in steps:
            operator, before = operators[who], owner
            if step == "ask":
                desk.hand_over(name, escalated(), [])
                owner = owner or "waiting"
            elif step == "cancel":
                desk.settle(name, cancel=True)
                owner = None if owner == "waiting" else owner
            elif step == "take" and owner in (None, "waiting", who):
                owner = operator.take(name).operator
            elif step == "returned" and owner in (None, who):
                operator.end(name, step)
                owner = None
            else:
                with pytest.raises(ConflictError):
                    operator.take(name) if step == "take" else operator.end(name, step)
            ends += bool(before and not owner)
            handoff, unsent, _ = desk.standing(name)
            assert (handoff and (handoff.operator or "waiting")) == owner
            assert sum(delivery.line != "taken" for delivery in unsent) == ends

    check()


@pytest.mark.parametrize("refusal", [500, 307])
def test_a_webhook_is_signed_retried_under_one_id_and_not_redirected(new_desk, refusal):
    with receiver() as helpdesk:
        desk, helpdesk.status = new_desk(handoff={"webhook": helpdesk.url}), refusal
        desk.hand_over("a", escalated("Card 4111111111111111, a person!"), [])
        send_due(desk.database, desk.settings)
        assert len(helpdesk.got) == 1
        helpdesk.status = 204
        with desk.database.write() as connection:
            connection.execute(outbox.update().values(due=1))
        at_once(lambda _: send_due(desk.database, desk.settings), 4)
    (first, _), (headers, body) = helpdesk.got
    sent = Webhook((desk.settings.state / "webhook-secret").read_text().strip()).verify(body, headers)
    assert (first["webhook-id"], sent["type"]) == (headers["webhook-id"], "handoff.opened")
    assert (sent["data"]["reason"]["rule"], sent["data"]["forecast"]["trend"]) == ("asked", "steady")
    assert sent["data"]["transcript"][0]["text"] == "Card [card], a person!"


def test_an_alert_is_announced_once_and_not_in_shadow(new_desk):
    with receiver() as helpdesk:
        desk = new_desk(handoff={"webhook": helpdesk.url})
        alerts = [Entry("a", said(decision=Decision("alert", "bad", recorded_only=shadow))) for shadow in (False, True)]
        for _ in range(2):
            desk.record(alerts), send_due(desk.database, desk.settings)
    assert [body["type"] for body in helpdesk.bodies()] == ["alert.raised"]
