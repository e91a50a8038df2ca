"""What `moodline doctor` looks for."""

import json
import tarfile
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any, NamedTuple

from moodline.errors import MoodlineError
from moodline.handoff import presence
from moodline.handoff.outbox import count_due, signing_key
from moodline.lines import LANGUAGES
from moodline.scoring.scorer import Scorer
from moodline.settings import ONLY_RECORDED, Settings
from moodline.store.database import Database
from moodline.store.losses import read_losses
from moodline.versions.shelf import Shelf
from moodline.wiring.files import RasaFiles
from moodline.wiring.plan import POLICY, SCORER, plan


class Finding(NamedTuple):
    """A fault stops something from working. Anything else is a note."""

    is_fault: bool
    text: str


def examine(files: RasaFiles) -> Iterator[Finding]:
    yield from _caught(_trained_model, files)
    yield from _caught(_mood_model, files)
    yield from _caught(_wiring, files)
    yield from _caught(_sockets, files)
    yield from _caught(_with_settings, files)


def _caught(check: Callable[..., Iterator[Finding]], *arguments: Any) -> Iterator[Finding]:
    try:
        yield from check(*arguments)
    except MoodlineError as error:
        yield Finding(True, str(error))


def _wiring(files: RasaFiles) -> Iterator[Finding]:
    for key, own in ("pipeline", SCORER), ("policies", POLICY):
        names = files.components(key)
        for name in (name for name in names if name.lower().startswith("mood") and name != own):
            yield Finding(True, f'{files.config.path}: "{name}" cannot be in {key}. Write {own}.')
        if names == [own]:
            yield Finding(True, f"{files.config.path}: {key} has only {own}, so Rasa's defaults are gone. List them.")
        if names.count(own) > 1:
            yield Finding(True, f"{files.config.path}: {key} has {own} twice. Remove one.")
    if files.endpoints.fields.get("nlu"):
        yield Finding(False, f"{files.endpoints.path} sends messages to an NLU server. Its pipeline needs {SCORER}.")
    for change in plan(files):
        yield Finding(True, f"{change.path} lacks {' and '.join(change.adds)}. Run `moodline init`.")


def _sockets(files: RasaFiles) -> Iterator[Finding]:
    """Rasa does not await `enter_room`, which python-socketio 5.10 made a coroutine.

    The extra has no cap for this, because it would deny that library's security fixes to every other bot.
    """
    channel = files.credentials.fields.get("socketio")
    persists = isinstance(channel, dict) and channel.get("session_persistence")
    if persists and find_spec("socketio") and iscoroutinefunction(import_module("socketio").AsyncServer.enter_room):
        yield Finding(
            True,
            f"{files.credentials.path}: with session_persistence and this python-socketio, Rasa's replies never "
            'arrive. Turn it off, or run: pip install "python-socketio<5.10"',
        )


def _trained_model(files: RasaFiles) -> Iterator[Finding]:
    latest = max(files.folder.glob("models/*.tar.gz"), key=lambda path: path.stat().st_ctime, default=None)
    if latest is None:
        yield Finding(False, f"{files.folder / 'models'} has no trained model. Run `rasa train`.")
    elif lacking := [name for name in (SCORER, POLICY) if name.rsplit(".", 1)[1] not in _classes_in(latest)]:
        yield Finding(True, f"{latest} was trained without {' and '.join(lacking)}. Run `rasa train`.")


def _classes_in(archive: Path) -> set[str]:
    try:
        with tarfile.open(archive) as members:
            nodes = json.load(members.extractfile("metadata.json"))["predict_schema"]["nodes"]  # type: ignore[arg-type]
    except (tarfile.TarError, EOFError, KeyError, ValueError):
        raise MoodlineError(f"{archive} is not a model of Rasa 3. Run `rasa train`.") from None
    return {node["uses"].rsplit(".", 1)[1] for node in nodes.values()}


def _mood_model(files: RasaFiles) -> Iterator[Finding]:
    for item in files.config.fields.get("pipeline") or ():
        if isinstance(item, dict) and item.get("name") == SCORER and item.get("model"):
            Scorer.load(files.folder / Path(item["model"]).expanduser())
            yield Finding(False, f"{files.config.path} names a model, so the bot ignores retrained versions.")


def _with_settings(files: RasaFiles) -> Iterator[Finding]:
    if files.settings.exists():
        settings = Settings.load(files.settings).speaking(files.config.fields.get("language"))
        yield from _names(files, settings)
        yield from _modes(files, settings)
        yield from _caught(_store, settings)


def _names(files: RasaFiles, settings: Settings) -> Iterator[Finding]:
    """Everything that the settings name must be in the domain."""
    rules = settings.rules.ordered
    named = {
        "slots": {*settings.rules.slots, *settings.store.secret_slots} - {"requested_slot", "session_started_metadata"},
        "intents": {intent for rule in rules for intent in rule.intents} - {"nlu_fallback", "out_of_scope", "back"},
        "responses": {rule.decision.response for rule in rules if rule.decision.response},
        "actions": {settings.handoff.action} - files.declared("responses") if settings.handoff.action else set(),
    }
    for key, names in named.items():
        for name in sorted(names - files.declared(key)):
            yield Finding(True, f'{settings.path} names "{name}", which is not among the domain\'s {key}. Add it.')
    if named["actions"] and not files.endpoints.fields.get("action_endpoint"):
        yield Finding(True, f"The handoff action needs an action_endpoint in {files.endpoints.path}.")


def _modes(files: RasaFiles, settings: Settings) -> Iterator[Finding]:
    if settings.shadow:
        yield Finding(False, "Shadow mode is on: Moodline records everything and says nothing.")
    elif not settings.handoff.has_destination:
        yield Finding(False, ONLY_RECORDED)
    for language in (code for code in settings.rules.languages if code not in LANGUAGES):
        yield Finding(False, f'Moodline\'s model and lines do not cover the language "{language}".')
    if (language := str(files.config.fields.get("language", "en"))[:2]) not in settings.rules.languages:
        yield Finding(True, f'{settings.path}: languages lacks the bot\'s own, "{language}", so it gets no empathy.')


def _store(settings: Settings) -> Iterator[Finding]:
    database = Database(settings)
    with database.write() as connection:
        operators, losses = presence.present(connection, settings.handoff.heartbeat), read_losses(connection)
        unaccepted = count_due(connection, tried=2)
    with Shelf(settings, database).read() as catalogue:
        if not catalogue.fits(catalogue.chosen()):
            yield Finding(True, "The active version was trained on another encoder. Run `moodline retrain`.")
    if settings.handoff.console and not operators:
        yield Finding(False, "No operator is present now, so customers who are handed over hear that nobody is free.")
    for kind, count in losses.items():
        if count:
            yield Finding(False, f"Moodline has had to drop {count} {kind}. The log says why.")
    if unaccepted:
        yield Finding(True, f"The helpdesk has not accepted {unaccepted} webhooks. Check handoff.webhook and the log.")
    if settings.handoff.webhook:
        signing_key(settings)
