"""Where a project keeps its settings and its state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

SETTINGS_FILE = "moodline.yml"
SETTINGS_VARIABLE = "MOODLINE_SETTINGS"
DATABASE_VARIABLE = "MOODLINE_DATABASE_URL"
STATE_FOLDER = ".moodline"


def settings_path() -> Path:
    return Path(os.environ.get(SETTINGS_VARIABLE) or SETTINGS_FILE)


def state_folder(settings: Path | None = None) -> Path:
    return (settings or settings_path()).absolute().parent / STATE_FOLDER


def is_project() -> bool:
    named = any(os.environ.get(name) for name in (SETTINGS_VARIABLE, DATABASE_VARIABLE))
    return named or settings_path().exists() or state_folder().exists()


def make_private(folder: Path) -> Path:
    """Create a state folder that only its owner can read, and that git leaves alone."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    return folder


def kept_secret(folder: Path, name: str, variable: str, prefix: str = "") -> str:
    """The secret in an environment variable, else in a file that is made on first use, by one process only."""
    if given := os.environ.get(variable, "").strip():
        return given
    path = make_private(folder) / name
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(f"{prefix}{secrets.token_hex(24)}\n")
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
