"""Moodline inside Rasa Open Source."""

from importlib.util import find_spec

from moodline.errors import missing_extra

if find_spec("rasa") is None:
    raise ImportError(str(missing_extra("rasa", "Rasa, which needs Python 3.10")))

from moodline.rasa.channel import MoodChannel
from moodline.rasa.component import MoodScorer
from moodline.rasa.listener import MoodListener
from moodline.rasa.policy import MoodPolicy

__all__ = ["MoodChannel", "MoodListener", "MoodPolicy", "MoodScorer"]
