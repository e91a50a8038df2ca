"""Chat with the shop's bot in a terminal, and see the mood of each message. `make demo` runs this."""

import asyncio
import logging
import sys

import typer

from moodline import Mood
from moodline.cli.timeline import mood_notes

# Rasa's libraries print pages of deprecation warnings, some of them while being imported.
logging.captureWarnings(True)
logging.getLogger("py.warnings").disabled = True

from rasa.core.agent import Agent  # noqa: E402
from rasa.shared.core.events import UserUttered  # noqa: E402
from rasa.utils.log_utils import configure_structlog  # noqa: E402

SENDER = "demo"


def describe(mood: Mood) -> str:
    return f"[{mood.label} {round(mood.score, 2) + 0:+.2f}]{mood_notes(mood)}"


async def answer(agent: Agent, text: str) -> None:
    replies = await agent.handle_text(text, sender_id=SENDER)
    tracker = await agent.tracker_store.retrieve(SENDER)
    # Not tracker.latest_message: a fallback rewinds that.
    said = next((event for event in reversed(tracker.events) if isinstance(event, UserUttered)), None)
    if said and said.text == text and (mood := said.parse_data.get("mood")):
        typer.echo(f"     {describe(Mood.from_dict(mood))}")
    for reply in replies:
        buttons = " / ".join(button["title"] for button in reply.get("buttons", []))
        typer.echo(f"bot> {reply['text']}" + (f" ({buttons})" if buttons else ""))


def main() -> None:
    configure_structlog(logging.ERROR)
    agent = Agent.load(sys.argv[1])
    typer.echo('Ask about an order or a refund, kindly or not. "/restart" starts again, and Ctrl-D leaves.')
    try:
        while True:
            text = input("you> ").strip()
            if not sys.stdin.isatty():
                typer.echo(text)
            if text:
                asyncio.run(answer(agent, text))
    except (EOFError, KeyboardInterrupt):
        typer.echo()


if __name__ == "__main__":
    main()
