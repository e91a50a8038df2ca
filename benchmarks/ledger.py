"""The accounts of faults.py: what the crowd sent and was promised, against what the database and the helpdesk have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median, quantiles
from typing import Any

import sqlalchemy as sa

from crowd import ANSWER, Helpdesk, Message, Notes
from moodline.store.database import Connection
from moodline.store.losses import read_losses
from moodline.store.tables import corrections, handoffs, outbox, turns

FATES = ("answered", "held", "refused", "cut off", "held untold", "silent")


@dataclass
class Spell:
    """A fault, and when it began and ended."""

    name: str
    began: float
    ended: float


def table(head: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    cells = ([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def check_silences(connection: Connection, messages: list[Message]) -> None:
    """A message was rightly held only while a handoff was open, and one of which the customer knew.

    They are untold if the server died before it answered their request for a person.
    """
    cut_off = {message.text for message in messages if message.fate == "cut off"}
    at_turn = (turns.c.conversation == handoffs.c.conversation) & (turns.c.id == handoffs.c.turn)
    opened = defaultdict(list)
    for row in connection.execute(sa.select(handoffs, turns.c.text).join_from(handoffs, turns, at_turn)):
        opened[row.conversation].append(row)
    for message in (message for message in messages if message.fate in ("held", "silent")):
        handoff = next((one for one in opened[message.conversation] if message.overlaps(one.opened, one.ended)), None)
        if not handoff:
            message.fate = "silent"
        elif message.fate == "silent" and handoff.text in cut_off:
            message.fate = "held untold"


def replies(messages: list[Message], spells: list[Spell]) -> str:
    """A message counts under the first fault that it overlapped."""
    during: dict[str, list[Message]] = {"no fault": [], **{spell.name: [] for spell in spells}}
    for message in messages:
        met = (spell.name for spell in spells if message.overlaps(spell.began, spell.ended))
        during[next(met, "no fault")].append(message)

    def row(name: str, own: list[Message]) -> list[Any]:
        fates, waits = Counter(one.fate for one in own), [one.seconds for one in own if one.door == "rasa"]
        times = f"{median(waits):.1f} / {quantiles(waits, n=100)[-1]:.1f}" if len(waits) > 1 else ""
        return [name, len(own), *(fates[fate] for fate in FATES), times]

    rows = [row(name, own) for name, own in {**during, "all": messages}.items()]
    return table(["during", "sent", *FATES, "Rasa's median / p99, s"], rows)


def promises(connection: Connection, notes: Notes, helpdesk: Helpdesk) -> str:
    rows = [(name, due, found, due - found) for name, due, found in _promises(connection, notes, helpdesk)]
    missing, losses = sum(row[3] for row in rows[:3]), read_losses(connection)
    doubled = sum(notes.heard[name][text] > 1 for name, text in notes.replies)
    return table(["", "acknowledged", "found", "missing"], rows) + (
        f"\nTurns in the store, of all speakers: {connection.scalar(sa.select(sa.func.count(turns.c.seq))):,}."
        f"\nCounted as dropped: {losses}. Turns unaccounted for: {max(0, missing - losses['events'])}.\n"
        f"Replies heard twice: {doubled}. Webhooks accepted twice: {sum(n > 1 for n in helpdesk.got.values())}. "
        f"Webhook attempts left hanging: {helpdesk.hung}.\n"
    )


def _promises(connection: Connection, notes: Notes, helpdesk: Helpdesk) -> Iterator[tuple[str, int, int]]:
    def counted(*columns: Any) -> Counter[Any]:
        return Counter(map(tuple, connection.execute(sa.select(*columns))))

    stored = counted(turns.c.conversation, turns.c.text)
    taken = [one for one in notes.messages if one.fate not in ("cut off", "refused")]
    answers = Counter({(name, ANSWER): heard[ANSWER] for name, heard in notes.heard.items()})
    told = Counter({(name,): times for name, times in notes.handoffs.items()})
    heard = Counter((name, text) for name, texts in notes.heard.items() for text in +texts)
    for name, due, found in (
        ("customers' turns, Rasa", Counter((m.conversation, m.text) for m in taken if m.door == "rasa"), stored),
        ("customers' turns, API", Counter((m.conversation, m.text) for m in taken if m.door == "api"), stored),
        ("Rasa's answers", answers, stored),
        ("corrections", Counter(notes.corrections), counted(corrections.c.conversation, corrections.c.operator)),
        ("handoffs", told, counted(handoffs.c.conversation)),
        ("operators' replies, stored", Counter(notes.replies), stored),
        ("operators' replies, heard", Counter(notes.replies), heard),
        ("webhooks", counted(outbox.c.id), Counter((name,) for name in helpdesk.got)),
    ):
        yield name, due.total(), (due & found).total()
