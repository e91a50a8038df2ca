"""The store, for the commands that work on it."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from moodline.handoff.desk import Desk


def open_desk(settings_file: Path | None) -> "Desk":
    """Refuses to start a database in a folder that is no project, where the user would find nothing in it."""
    from moodline.handoff.desk import Desk
    from moodline.settings import Settings

    desk = Desk(Settings.load(settings_file))
    if not desk.settings.path.exists():
        desk.database.require()
    return desk
