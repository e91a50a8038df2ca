"""The files of a Rasa project."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from moodline.errors import MoodlineError
from moodline.project import SETTINGS_FILE
from moodline.wiring.editing import YamlFile

_DOMAIN_KEYS = {"intents", "responses", "slots", "forms", "actions", "entities", "session_config"}


class RasaFiles:
    """`domain` has each file of the domain, and `slots_file` is where Moodline's slots go."""

    def __init__(self, folder: Path, config: Path | None = None, domain: Path | None = None) -> None:
        self.folder = folder
        self.config = YamlFile(config or _first(folder, "config.yml", "config.yaml"))
        if not self.config.exists:
            raise MoodlineError(f"There is no {self.config.path}. Give a Rasa project's folder, or use --config.")
        if self.config.fields.get("recipe", "default.v1") != "default.v1":
            raise MoodlineError(f"{self.config.path}: only the recipe default.v1 can be edited and checked.")
        self.endpoints = YamlFile(folder / "endpoints.yml")
        self.credentials = YamlFile(folder / "credentials.yml")
        self.settings = folder / SETTINGS_FILE
        place = domain or _first(folder, "domain.yml", "domain.yaml", "domain", "domains", "data")
        self.domain = _domain_files(place)
        if not self.domain:
            raise MoodlineError(f"There is no domain in {domain or folder}. Name its file or folder with --domain.")
        own = place / "moodline_slots.yml" if place.is_dir() else place
        self.slots_file = next((file for file in self.domain if file.path == own), None) or YamlFile(own)

    def declared(self, key: str) -> set[str]:
        """The names under one key of the domain, such as "intents"."""
        entries = [entry for file in self.domain for entry in file.fields.get(key) or ()]
        return {str(name) for entry in entries for name in (entry if isinstance(entry, dict) else [entry])}

    def components(self, key: str) -> list[str]:
        return [str(item.get("name")) for item in self.config.fields.get(key) or () if isinstance(item, dict)]


def rasa_defaults(key: str) -> Any:
    """What the installed Rasa uses for a `pipeline` or `policies` that is left empty."""
    spec = find_spec("rasa")
    if not (spec and spec.origin):
        raise MoodlineError(f'"{key}" is left to Rasa, and Rasa is not installed here. Use the bot\'s environment.')
    return YamlFile(Path(spec.origin).parent / "engine/recipes/config_files/default_config.yml").fields[key]


def _first(folder: Path, *names: str) -> Path:
    return next((folder / name for name in names if (folder / name).exists()), folder / names[0])


def _domain_files(place: Path) -> list[YamlFile]:
    if not place.is_dir():
        return [YamlFile(place)] if place.exists() else []
    files = [YamlFile(path) for path in sorted(place.rglob("*")) if path.suffix in (".yml", ".yaml")]
    return [file for file in files if _DOMAIN_KEYS & file.fields.keys()]
