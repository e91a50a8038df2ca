"""The reader's own files, which the docs' examples name."""

import csv
import json
import shutil

from conftest import ROOT, starter_bot, write_settings
from lessons import accepted_batch
from moodline.handoff.desk import Desk
from moodline.learning.settings import DEFAULT_ENCODER
from moodline.store.entries import Entry
from turns import answered, mood, said


def furnish(folder, examples):
    """A Rasa project with one stored conversation, whose id is "ID", and the files that `examples` name."""
    starter_bot(folder)
    shutil.copytree(ROOT / "docs", folder / "docs")
    shutil.copytree(ROOT / "rasa_project", folder / "rasa_project", ignore=shutil.ignore_patterns("models", ".*"))
    desk = Desk(write_settings(folder, handoff={"console": True}))
    desk.record([Entry("ID", turn) for turn in (said("Where is my parcel?", mood(-0.5)), answered())])
    desk.database.close()
    for name, make in _FILES.items():
        if name in examples:
            make(folder / name)
    if "moodline train " in examples:
        from toy_models import tiny_encoder

        tiny_encoder(folder / DEFAULT_ENCODER)  # a folder of that name is taken in place of a download


def _table(path):
    rows = [(one.conversation, one.turns[-1].text, "|".join(one.sentiment)) for one in accepted_batch()]
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("conversation", "text", "sentiment"), *rows])


def _records(path):
    turns = (
        {"speaker": "customer", "text": one.turns[-1].text, "sentiment": one.sentiment} for one in accepted_batch()
    )
    path.write_text("".join(json.dumps({"turns": [turn]}) + "\n" for turn in turns))


def _call(path):
    from synthetic_calls import SCRIPT, encoded, two_channels

    path.write_bytes(encoded(two_channels(SCRIPT[:2])[0]).read())


def _clips(path):
    from synthetic_calls import MANNERS, encoded, say

    rows = [(f"{tone}-{voice}.wav", tone, voice) for voice in ("en-us", "en-gb", "en-029") for tone in MANNERS]
    for name, tone, voice in rows:
        path.with_name(name).write_bytes(encoded(say("Where is it?", voice, tone)).read())
    path.write_text("\n".join(map(",".join, [("file", "tone", "speaker"), *rows])))


_FILES = {
    "chats.csv": lambda path: shutil.copy(ROOT / "docs/example.csv", path),
    "chats.jsonl": _records,
    "labelled.jsonl": _records,
    "labels.csv": _table,
    "labelled.csv": _table,
    "changed.yml": lambda path: path.write_text("rules: [{name: low, when: {score: {below: 0}}, action: alert}]\n"),
    "complaint.wav": _call,
    "clips.csv": _clips,
}
