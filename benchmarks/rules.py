"""What the default rules do to calm and to troubled conversations, beside "VADER negative twice running"."""

import argparse
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import peers
from moodline import Scorer
from moodline.decision import ALERT, EMPATHIZE, HANDOFF
from moodline.settings import TEMPLATE, Settings
from moodline.transcripts import Record, read_transcripts

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "models" / "recipe"))
from sources import open_corpus
from splits import side


class Chat(NamedTuple):
    """For each customer turn: the rules' action, VADER's score, and whether its label is anger or frustration."""

    actions: list[str | None]
    vader: list[float]
    troubled: list[bool]


def is_troubled(turn: dict) -> bool:
    """MAIA names the emotion. In dfrustration, the raters' mean must be nearer to 3 than to 2, on a scale to 4."""
    return turn.get("label") in ("anger", "frustration") or mean(turn.get("ratings") or [0]) > 2.5


def read_chats(records: Sequence[Record]) -> list[Chat]:
    rules, vader, chats = Settings.load(TEMPLATE).rules, peers.vader(), []
    for record, moods in zip(records, Scorer.load().score_many(record.turns for record in records), strict=True):
        given = zip(record.turns, record.fields["turns"], rules.replay(record.logged(moods)), strict=True)
        own = [
            (d and d.action, vader(t.text), is_troubled(fields)) for t, fields, d in given if t.speaker == "customer"
        ]
        chats.append(Chat(*map(list, zip(*own, strict=True))))
    return chats


def twice_running(chat: Chat, threshold: float) -> list[bool]:
    return [False, *(max(pair) <= threshold for pair in pairwise(chat.vader))]


def false_alarms(chats: Sequence[Chat], fires: Sequence[list[bool]]) -> float:
    return mean(any(fired) for chat, fired in zip(chats, fires, strict=True) if not any(chat.troubled))


def row(title: str, chats: Sequence[Chat], fires: Sequence[list[bool]]) -> None:
    troubled = [(chat, fired) for chat, fired in zip(chats, fires, strict=True) if any(chat.troubled)]
    early = [chat.troubled.index(True) - fired.index(True) for chat, fired in troubled if any(fired)]
    caught = f"{len(early)} of {len(troubled)} ({len(early) / len(troubled):.0%})"
    print(f"| {title} | {false_alarms(chats, fires):.0%} | {caught} | {f'{mean(early):+.1f}' if early else ''} |")


def compare(title: str, chats: Sequence[Chat]) -> None:
    """VADER gets the most eager threshold at which it raises no more false alarms, chosen on these very chats."""
    thresholds = sorted({-1.1, *(score for chat in chats for score in chat.vader)})
    for name, actions in ("any decision", (EMPATHIZE, ALERT, HANDOFF)), ("handoff", (HANDOFF,)):
        ours = [[action in actions for action in chat.actions] for chat in chats]
        rivals = ([twice_running(chat, threshold) for chat in chats] for threshold in reversed(thresholds))
        row(f"{title}: {name}", chats, ours)
        row("VADER, matched", chats, next(f for f in rivals if false_alarms(chats, f) <= false_alarms(chats, ours)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    data = parser.parse_args().data

    sgd = list(open_corpus(data, "sgd"))
    for title, records in (
        ("sgd", sgd),
        ("sgd, never trained or tuned on", [r for r in sgd if side("sgd", r) == "test"]),
    ):
        chats = read_chats([Record.of(record, "sgd") for record in records])
        shares = [f"{name} {mean(name in chat.actions for chat in chats):.1%}" for name in (HANDOFF, EMPATHIZE, ALERT)]
        print(f"{title}, {len(chats)} conversations: {', '.join(shares)}")

    print("\n| | false alarms | caught | turns early |\n| --- | --- | --- | --- |")
    compare("MAIA", read_chats(list(read_transcripts(data / "open/maia.test.jsonl"))))
    compare("dfrustration", read_chats(list(read_transcripts(data / "research/dfrustration.test.jsonl"))[::2]))


if __name__ == "__main__":
    main()
