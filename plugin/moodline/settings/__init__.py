"""moodline.yml: where it is, what it may hold, and what it means."""

from moodline.settings.settings import ONLY_RECORDED, SCHEMA, TEMPLATE, HandoffSettings, Settings, StoreSettings

__all__ = ["ONLY_RECORDED", "SCHEMA", "TEMPLATE", "HandoffSettings", "Settings", "StoreSettings"]
