"""The settings of one project."""

import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from moodline.decision import HANDOFF, Decision
from moodline.errors import MoodlineError
from moodline.project import DATABASE_VARIABLE, SETTINGS_VARIABLE, settings_path, state_folder
from moodline.rules import Rule, Rules
from moodline.settings.checking import checked, plain
from moodline.yamlfiles import parse_yaml, read_text

TEMPLATE = Path(__file__).with_name("moodline.yml")
MAX_BYTES = 100_000
ONLY_RECORDED = (
    "Handoffs are only recorded, so any transfer of the bot's own keeps working. To hand conversations over, name a "
    "destination under `handoff` in moodline.yml: console, webhook or action."
)
_SECTIONS = ("handoff", "store", "learning", "calls")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


@dataclass(frozen=True, slots=True)
class HandoffSettings:
    """Times are in seconds."""

    console: bool
    webhook: str | None
    action: str | None
    wait: float
    heartbeat: float
    idle: float
    cancel_words: tuple[str, ...]

    @property
    def has_destination(self) -> bool:
        return bool(self.console or self.webhook or self.action)


@dataclass(frozen=True, slots=True)
class StoreSettings:
    """`url` is None for SQLite in the state folder. `keep` is in seconds."""

    url: str | None
    keep: float
    secret_slots: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class LearningSettings:
    """`every` is in seconds, or None for no schedule. `base` is None for the shipped model."""

    every: float | None
    ratio: int
    base: Path | None


@dataclass(frozen=True, slots=True)
class CallSettings:
    tone: bool
    whisper: str
    head: Path | None


@dataclass(frozen=True, slots=True)
class Settings:
    path: Path
    state: Path
    shadow: bool
    handoff: HandoffSettings
    store: StoreSettings
    learning: LearningSettings
    calls: CallSettings
    rules: Rules
    names_languages: bool

    @classmethod
    def load(cls, path: Path | None = None) -> "Settings":
        """Read moodline.yml, which need not exist unless it was named. What it leaves out is as in the template."""
        named = path is not None or bool(os.environ.get(SETTINGS_VARIABLE))
        path = path or settings_path()
        defaults, given = _defaults(), _read(path, named=named)
        fields = {**defaults, **given}
        handoff, store, learning, calls = ({**defaults[name], **fields[name]} for name in _SECTIONS)
        times = {name: _seconds(handoff[name]) for name in ("wait", "heartbeat", "idle")}
        return cls(
            path,
            state_folder(path),
            fields["shadow"],
            HandoffSettings(**{**handoff, **times, "cancel_words": tuple(handoff["cancel_words"])}),
            StoreSettings(
                os.environ.get(DATABASE_VARIABLE) or store["url"],
                _seconds(store["keep"]),
                tuple(store["secret_slots"]),
            ),
            LearningSettings(
                learning["every"] and _seconds(learning["every"]),
                int(learning["ratio"]),
                _beside(path, learning["base"]),
            ),
            CallSettings(calls["tone"], calls["whisper"], _beside(path, calls["head"])),
            Rules(tuple(map(Rule.of, fields["rules"])), tuple(fields["languages"])),
            "languages" in given,
        )

    def speaking(self, language: str | None) -> "Settings":
        """These settings for a bot of this language, unless the file names its languages."""
        if self.names_languages or not language:
            return self
        return replace(self, rules=replace(self.rules, languages=(language[:2].lower(),)))

    @property
    def has_operators(self) -> bool:
        """Whether a person can own a conversation through Moodline."""
        return not self.shadow and bool(self.handoff.console or self.handoff.webhook)

    def in_force(self, decision: Decision, *, can_run_actions: bool) -> Decision:
        """The decision, marked as only recorded if these settings do not let it be carried out."""
        has_destination = self.has_operators or (can_run_actions and self.handoff.action)
        idle = self.shadow or (decision.action == HANDOFF and not has_destination)
        return replace(decision, recorded_only=True) if idle else decision


@cache
def _defaults() -> dict[str, Any]:
    return dict(plain(parse_yaml(read_text(TEMPLATE), TEMPLATE), TEMPLATE))


def _read(path: Path, *, named: bool) -> dict[str, Any]:
    if named or path.exists():
        # Text that was copied from a web page is indented with no-break spaces.
        return checked(parse_yaml(read_text(path, MAX_BYTES).replace("\xa0", " "), path), path)
    for misnamed in path.with_suffix(".yaml"), path.with_suffix(".yml.txt"):
        if misnamed.exists():
            raise MoodlineError(f"{misnamed} would not be read. Rename it to {path.name}.")
    return {}


def _beside(settings: Path, name: str | None) -> Path | None:
    return settings.absolute().parent / Path(name).expanduser() if name else None


def _seconds(duration: str) -> float:
    return float(duration[:-1]) * _SECONDS[duration[-1]]
