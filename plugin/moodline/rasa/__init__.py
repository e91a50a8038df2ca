"""Moodline inside Rasa Open Source."""

from importlib.util import find_spec

if find_spec("rasa") is None:
    raise ImportError('moodline.rasa needs Rasa, and Rasa needs Python 3.10. In your clone, run: pip install ".[rasa]"')

from moodline.rasa.channel import MoodChannel
from moodline.rasa.component import MoodScorer
from moodline.rasa.listener import MoodListener
from moodline.rasa.policy import MoodPolicy

__all__ = ["MoodChannel", "MoodListener", "MoodPolicy", "MoodScorer"]
