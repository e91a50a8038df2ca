"""The store, for the commands that work on it."""

from pathlib import Path
from typing import TYPE_CHECKING

from moodline.errors import MoodlineError

if TYPE_CHECKING:
    from moodline.handoff.desk import Desk


def open_desk(settings_file: Path | None) -> "Desk":
    """Refuses to start a database in a folder that is no project, where the user would find nothing in it."""
    from moodline.handoff.desk import Desk
    from moodline.settings import Settings

    desk = Desk(Settings.load(settings_file))
    if not (desk.settings.path.exists() or desk.database.exists):
        raise MoodlineError(f"There is no database at {desk.database.name}. Run this in your project's folder.")
    return desk
