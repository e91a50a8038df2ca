"""moodline.yml: where it is, what it may hold, and what it means."""

from moodline.settings.checking import SCHEMA
from moodline.settings.settings import ONLY_RECORDED, TEMPLATE, CallSettings, Settings

__all__ = ["ONLY_RECORDED", "SCHEMA", "TEMPLATE", "CallSettings", "Settings"]
