"""A store as a busy bot leaves it."""

import random
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from moodline import Scorer
from moodline.handoff.desk import Desk
from moodline.handoff.operator import Operator
from moodline.settings import Settings
from moodline.store.entries import Entry
from moodline.transcripts import read_transcripts

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from turns import escalated


def stored_turns(data: Path, settings: Settings) -> Iterator[Entry]:
    """Real conversations with their real moods and decisions, again and again under new ids."""
    records = list(read_transcripts(data / "open/maia.test.jsonl"))
    sessions = [
        r.logged(moods) for r, moods in zip(records, Scorer.load().score_many(r.turns for r in records), strict=True)
    ]
    decided = [list(zip(turns, settings.rules.replay(turns), strict=True)) for turns in sessions]
    for number, session in enumerate(cycle(decided)):
        name = f"{random.getrandbits(64):x}-{number}"
        for place, (turn, decision) in enumerate(session):
            own = {"decision": decision} if turn.speaker == "customer" else {"author": "bot", "mood": None}
            yield Entry(name, replace(turn, id=str(place), source="api", **own))


def fill(data: Path, desk: Desk, count: int, waiting: int = 0) -> list[str]:
    """`count` turns over the last 30 days. Returns the ids of the conversations that are `waiting` for an operator."""
    start, step = time.time() - 30 * 86400, 30 * 86400 / count
    entries = enumerate(islice(stored_turns(data, desk.settings), count))
    while batch := [Entry(name, replace(turn, time=start + n * step)) for n, (name, turn) in islice(entries, 5000)]:
        desk.record(batch)
        names = list(dict.fromkeys(entry.conversation for entry in batch))
    Operator(desk, "first").beat()
    for name in names[:waiting]:
        desk.hand_over(name, escalated(), [])
    return names[:waiting]
