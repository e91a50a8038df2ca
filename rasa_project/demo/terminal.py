"""The shop's chat in a terminal, with the mood of each message."""

import secrets
import sys
import time

import httpx
import typer

from moodline.cli.timeline import mood_notes, printable
from moodline.store.database import Database
from moodline.store.turns import last_customer_turn


def chat(url: str, database: Database) -> int:
    """Talk until the input ends, and return the number of messages."""
    secret, count = secrets.token_hex(16), 0
    while True:
        try:
            text = input("you> ").strip()
        except EOFError:
            typer.echo()
            return count
        if not sys.stdin.isatty():
            typer.echo(text)
        sent, count = time.time(), count + 1
        answer = httpx.post(
            f"{url}/message", json={"secret": secret, "text": text or "/moodline_poll"}, timeout=60
        ).json()
        if text and not text.startswith("/"):
            typer.echo(f"     {stored_mood(database, answer['conversation'], sent)}")
        for reply in answer["messages"]:
            buttons = " / ".join(button["title"] for button in reply.get("buttons", []))
            typer.echo(f"bot> {printable(reply['text'], 4000)}" + (f" ({buttons})" if buttons else ""))


def stored_mood(database: Database, conversation: str, since: float) -> str:
    """The listener stores a turn a moment after the bot has answered it."""
    for _ in range(100):
        with database.read() as connection:
            turn = last_customer_turn(connection, conversation)
        if turn and turn.mood and turn.time >= since:
            return f"[{turn.mood.label} {round(turn.mood.score, 2) + 0:+.2f}]{mood_notes(turn.mood)}"
        time.sleep(0.02)
    return "[no mood]"
