"""moodline handoff"""

import getpass
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from moodline.cli.options import AsJson, Conversation, OperatorName, SettingsFile
from moodline.cli.stored import open_desk
from moodline.cli.timeline import printable, show, show_json
from moodline.errors import NotFoundError, StoreError
from moodline.handoff.records import CLOSED, RETURNED
from moodline.logged import LoggedTurn
from moodline.masking import MAX_TEXT

if TYPE_CHECKING:
    from moodline.handoff.desk import Desk
    from moodline.handoff.operator import Operator
    from moodline.handoff.queue import Queued

app = typer.Typer(help="Take conversations over from the bot, reply, and give them back.", no_args_is_help=True)

_SHOWN = 200


@app.command("list")
def list_open(as_json: AsJson = False, settings: SettingsFile = None) -> None:
    """Print the open handoffs, the most urgent first."""
    queue = _queue(open_desk(settings))
    for item in queue:
        if as_json:
            show_json(item.to_dict())
        else:
            show(_handoff_line(item))
    if not (queue or as_json):
        typer.echo("No open handoffs.")


@app.command()
def watch(
    queues: Annotated[list[str] | None, typer.Option("--queue", metavar="NAME", help="Serve only these.")] = None,
    name: OperatorName = None,
    settings: SettingsFile = None,
) -> None:
    """Be present as an operator, and print handoffs and their customers' messages until Ctrl-C."""
    desk = open_desk(settings)
    operator, seen = _operator(desk, name), set[tuple[str, str]]()
    operator.beat(queues or [])
    typer.echo(f"{operator.name} is present. Take and reply from another terminal. Ctrl-C leaves.")
    try:
        while True:
            try:
                operator.beat()
                news = dict(_happenings(desk, queues))
                for key in (key for key in news if key not in seen):
                    show(news[key])
                seen = set(news)
            except StoreError as error:
                typer.echo(f"{error} Trying again.", err=True)
            time.sleep(min(1, desk.settings.handoff.heartbeat / 4))
    except KeyboardInterrupt:
        operator.leave()


@app.command("show")
def transcript(conversation: Conversation, settings: SettingsFile = None) -> None:
    """Print a conversation's latest turns."""
    if not (turns := _turns(open_desk(settings), conversation)):
        raise NotFoundError("No conversation has this id.")
    show("\n".join(map(_turn_line, turns)))


@app.command()
def take(conversation: Conversation, name: OperatorName = None, settings: SettingsFile = None) -> None:
    """Take a conversation. The bot is silent until you return or close it."""
    typer.echo(f"Taken by {_operator(open_desk(settings), name).take(conversation).operator}.")


@app.command()
def reply(
    conversation: Conversation,
    text: Annotated[str, typer.Argument(help="The message for the customer.")],
    name: OperatorName = None,
    settings: SettingsFile = None,
) -> None:
    """Write to the customer of a conversation that you have taken."""
    _operator(open_desk(settings), name).reply(conversation, text)
    typer.echo("On its way.")


@app.command("return")
def give_back(conversation: Conversation, name: OperatorName = None, settings: SettingsFile = None) -> None:
    """Give a conversation back to the bot, which offers further help."""
    ended = _operator(open_desk(settings), name).end(conversation, RETURNED)
    typer.echo("Returned to the bot." if ended else "The bot already has this conversation.")


@app.command()
def close(conversation: Conversation, name: OperatorName = None, settings: SettingsFile = None) -> None:
    """End a conversation. If the customer writes again, the bot answers."""
    ended = _operator(open_desk(settings), name).end(conversation, CLOSED)
    typer.echo("Closed." if ended else "The bot already has this conversation.")


def _operator(desk: "Desk", name: str | None) -> "Operator":
    from moodline.handoff.operator import Operator

    return Operator(desk, name or getpass.getuser())


def _queue(desk: "Desk") -> list["Queued"]:
    from moodline.handoff.queue import read_queue

    with desk.database.read() as connection:
        return read_queue(connection, desk.settings)


def _turns(desk: "Desk", conversation: str) -> list[LoggedTurn]:
    from moodline.store.turns import latest_turns

    with desk.database.read() as connection:
        return latest_turns(connection, conversation, _SHOWN)


def _happenings(desk: "Desk", queues: list[str] | None) -> Iterator[tuple[tuple[str, str], str]]:
    for item in _queue(desk):
        handoff = item.handoff
        if not queues or handoff.queue in queues:
            yield (handoff.id, handoff.state), _handoff_line(item)
            for turn in _turns(desk, handoff.conversation):
                if turn.held and turn.time >= handoff.opened:
                    yield (handoff.id, turn.id), f"{printable(handoff.conversation, 255)}  {_turn_line(turn)}"


def _handoff_line(item: "Queued") -> str:
    handoff = item.handoff
    state = f"taken by {handoff.operator}" if handoff.operator else f"waiting {time.time() - handoff.opened:.0f} s"
    why = f"{handoff.decision['rule']}, {handoff.queue}, {handoff.priority}" if handoff.decision else "stepped in"
    return f"{printable(handoff.conversation, 255)}  {state}  ({why})  {printable(item.turn.text if item.turn else '')}"


def _turn_line(turn: LoggedTurn) -> str:
    who = printable(turn.operator or turn.author or turn.speaker)
    return f"{who:9} {printable(turn.text, MAX_TEXT)}" + (f"  [{turn.mood.label}]" if turn.mood else "")
