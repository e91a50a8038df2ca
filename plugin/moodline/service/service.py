"""What the handlers share, and what each of them is given."""

from dataclasses import dataclass
from typing import Any, BinaryIO

from moodline.errors import MoodlineError
from moodline.handoff.desk import Desk
from moodline.scoring.scorer import Scorer
from moodline.service.access import Access
from moodline.service.meters import Meters
from moodline.service.pulse import Pulse
from moodline.settings import Settings
from moodline.versions.follower import Follower
from moodline.versions.launcher import Launcher
from moodline.versions.shelf import Shelf


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.desk, self.access = Desk(settings), Access(settings.state)
        self.database = self.desk.database
        self.meters, self.pulse = Meters(self.desk), Pulse(self.desk)
        self.shelf = Shelf(settings, self.database)
        self.follower, self.launcher = Follower(self.shelf), Launcher(self.shelf)

    @property
    def scorer(self) -> Scorer:
        return self.follower.scorer


@dataclass(frozen=True, slots=True)
class Request:
    """`fields` are the checked JSON body or query. `operator` is None for a bot."""

    service: Service
    fields: dict[str, Any]
    operator: str | None
    body: BinaryIO


class FieldError(MoodlineError):
    def __init__(self, message: str, field: str) -> None:
        super().__init__(message)
        self.field = field
