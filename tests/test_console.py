"""The console in Chromium."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from bots import ANGRY, PERSON
from conftest import rows, write_settings
from moodline.handoff.desk import Desk
from moodline.settings import Settings
from pages import sign_in, tab
from servers import free_port
from services import KEY, service, signed_in, write

MARKUP = '<img src=x onerror="document.title=1"><b>useless</b>'


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


@pytest.fixture
def demo(example):
    command, pipe = [sys.executable, "-m", "demo", "models/shop.tar.gz"], subprocess.PIPE
    with subprocess.Popen(command, cwd=example, stdin=pipe, stdout=pipe, text=True) as process:
        process.urls = re.findall(r"http\S+", "".join(process.stdout.readline() for _ in range(4)))
        yield process
        process.terminate()


def test_get_annoyed_take_over_answer_correct_and_hand_back(browser, demo, example):
    with tab(browser, demo.urls[0]) as console, tab(browser, demo.urls[1]) as chat:
        sign_in(console)
        expect(console.get_by_text("Present: first")).to_be_visible()
        expect(console.get_by_text("Nobody is waiting")).to_be_visible()
        for text in ANGRY, f"You are useless, I am furious {MARKUP}", "What a joke. Worst shop ever!":
            enter(chat, "Message", text)
        expect(chat.get_by_role("log")).to_contain_text('write "cancel"')

        expect(console).to_have_title("(1 waiting) Moodline")
        expect(console.get_by_role("status")).to_have_text("A customer is waiting: lasting anger")
        console.get_by_role("button", name="Take").click()
        transcript = console.get_by_role("log")
        expect(transcript).to_contain_text(MARKUP)
        expect(transcript.locator("mark").first).to_be_visible()
        expect(console.get_by_role("img", name=re.compile("Scores so far.*Forecast"))).to_be_visible()

        enter(console, "Reply", f"I will sort this out. {MARKUP}")
        expect(chat.get_by_text(f"I will sort this out. {MARKUP}")).to_have_count(1)
        enter(chat, "Message", "fine, do that")
        last = transcript.get_by_role("listitem").filter(has_text="fine, do that")
        last.get_by_role("button", name="very positive").click()
        expect(last).to_contain_text("Labelled very positive by first")
        assert transcript.locator("img, b").count() == chat.get_by_role("log").locator("img, b").count() == 0

        console.get_by_role("button", name="Return to the bot").click()
        expect(chat.get_by_role("log")).to_contain_text("virtual assistant")
        enter(chat, "Message", "what are your opening hours")
        expect(chat.get_by_role("log")).to_contain_text("always open")
        console.get_by_role("link", name="Overview").click()
        expect(console.get_by_role("cell", name="lasting anger")).to_be_visible()
        expect(console.get_by_role("cell", name="Handoff: the last turn")).to_be_visible()

    (correction,) = rows(Desk(Settings.load(example / "moodline.yml")), "corrections")
    assert (correction["history"][0]["text"], correction["operator"]) == (ANGRY, "first")
    shown = demo.communicate("hello\nthis is useless\n", timeout=120)[0].splitlines()
    assert [shown[1].split()[0], shown[4].split()[0].removeprefix("[very_").strip("[")] == ["[neutral", "negative"]


def test_it_works_by_keyboard_and_recovers_from_a_lost_connection(browser, tmp_path):
    port, desk = free_port(), Desk(write_settings(tmp_path, handoff={"console": True}))
    with service(tmp_path, port) as bot, tab(browser, bot.base_url) as page:
        sign_in(page, key="wrong")
        expect(page.get_by_role("status")).to_have_text("That is not the operators' key.")
        sign_in(page, key=KEY)
        expect(page.get_by_text("Present: first")).to_be_visible()
        write(bot, f"../{MARKUP}", "📦 my order is a disgrace"), write(bot, f"../{MARKUP}", PERSON)
        expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
        page.keyboard.press("t")
        expect(page.get_by_label("Reply")).to_be_focused()
        expect(page.locator("mark", has_text=re.compile("^disgrace$"))).to_be_visible()
        for key in "Escape", "k", "c", "j", "1", "r":
            page.keyboard.press(key)
        expect(page.get_by_text("Labelled very negative by first")).to_be_visible()
        expect(page.get_by_text("Confirmed by first")).to_be_visible()

        bot.process.kill()
        page.keyboard.type("Still here\n")
        expect(page.get_by_role("alert")).to_be_visible()
        with service(tmp_path, port):
            expect(page.get_by_role("alert")).to_be_hidden()
            expect(page.get_by_label("Reply")).to_have_value("Still here")
            page.keyboard.press("Enter")
            expect(page.get_by_role("log")).to_contain_text("Still here")
    assert [row["text"] for row in rows(desk, "deliveries") if row["text"]] == ["Still here"]


def test_a_conversation_that_another_operator_has_cannot_be_answered(browser, tmp_path):
    write_settings(tmp_path, handoff={"console": True})
    with service(tmp_path) as bot, tab(browser, bot.base_url.join("/#/conversation?id=a")) as page:
        other = signed_in(bot, "second")
        write(bot, "a", PERSON), other.post("/v1/handoffs/take", json={"conversation": "a"})
        sign_in(page, key=KEY)
        expect(page.get_by_text("second has this conversation.")).to_be_visible()
        page.keyboard.press("t")
        expect(page.get_by_role("status")).to_have_text("second has already taken this conversation.")
        expect(page.get_by_label("Reply")).to_be_hidden()
