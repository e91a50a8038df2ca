"""The changes that add Moodline to a Rasa project. Those that are already made are left out."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from moodline.settings import TEMPLATE
from moodline.slots import SLOTS
from moodline.wiring.editing import YamlFile
from moodline.wiring.files import RasaFiles, rasa_defaults

SCORER = "moodline.rasa.MoodScorer"
POLICY = "moodline.rasa.MoodPolicy"
LISTENER = "moodline.rasa.MoodListener"
CHANNEL = "moodline.rasa.MoodChannel"


class Change(NamedTuple):
    """`adds` names what the file lacks."""

    path: Path
    adds: list[str]
    before: str
    after: str


def plan(files: RasaFiles) -> list[Change]:
    edits = [
        (files.config, [*_component(files, "pipeline", SCORER), *_component(files, "policies", POLICY)]),
        (files.slots_file, list(_slots(files))),
        (files.endpoints, list(_listener(files.endpoints))),
        (files.credentials, list(_channel(files.credentials))),
    ]
    changes = [Change(file.path, adds, file.original, file.text) for file, adds in edits if file.is_changed]
    if not files.settings.exists():
        changes.append(Change(files.settings, ["the default rules"], "", _settings(files)))
    return changes


def _component(files: RasaFiles, key: str, name: str) -> Iterator[str]:
    if name not in files.components(key):
        # Rasa drops its defaults once anything is listed, so they must be listed too.
        defaults = rasa_defaults(key) if files.config.fields.get(key) is None else []
        files.config.add(key, [*defaults, {"name": name}])
        yield f"{name} (after Rasa's default {key}, now written out)" if defaults else name


def _slots(files: RasaFiles) -> Iterator[str]:
    unfeatured = {"influence_conversation": False, "mappings": [{"type": "custom"}]}
    declared = files.declared("slots")
    if missing := {name: {**kind, **unfeatured} for name, kind in SLOTS.items() if name not in declared}:
        if not files.slots_file.exists:
            files.slots_file.add("version", "3.1")
        files.slots_file.add("slots", missing)
        yield "Moodline's slots"


def _listener(endpoints: YamlFile) -> Iterator[str]:
    broker = endpoints.fields.get("event_broker")
    if not broker:
        endpoints.add("event_broker", {"type": LISTENER})
        yield LISTENER
    elif not isinstance(broker, dict) or broker.get("type") != LISTENER:
        endpoints.nest("event_broker", {"type": LISTENER}, "delegate")
        yield f"{LISTENER} (which feeds your broker)"


def _channel(credentials: YamlFile) -> Iterator[str]:
    if CHANNEL not in credentials.fields:
        if not credentials.exists:
            credentials.add("rest", None)  # Rasa opens this one only while there is no such file
        credentials.add(CHANNEL, None)
        yield CHANNEL


def _settings(files: RasaFiles) -> str:
    language = str(files.config.fields.get("language") or "en")[:2].lower()
    return re.sub(r"(?m)^languages: .*$", lambda _: f"languages: [{language}]", TEMPLATE.read_text("utf-8"))
