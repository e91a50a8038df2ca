"""Rules: the turns so far in, a decision out. Nothing here has a side effect."""

from moodline.rules.course import Course
from moodline.rules.rule import Rule, Rules

__all__ = ["Course", "Rule", "Rules"]
