"""The slots that Moodline fills in a Rasa bot."""

from typing import Any

from moodline.mood import EMOTIONS, LEVELS, POLARITIES, TRENDS, Mood

# As the domain declares them.
SLOTS: dict[str, dict[str, Any]] = {
    "moodline_label": {"type": "categorical", "values": list(LEVELS)},
    "moodline_polarity": {"type": "categorical", "values": list(POLARITIES)},
    "moodline_emotion": {"type": "categorical", "values": list(EMOTIONS)},
    "moodline_trend": {"type": "categorical", "values": list(TRENDS)},
    "moodline_score": {"type": "float", "min_value": -1, "max_value": 1},
    "moodline_language": {"type": "text"},
    "moodline_rule": {"type": "text"},
}


def slot_values(mood: Mood | None, rule: str | None) -> dict[str, Any]:
    return {
        "moodline_label": mood and mood.label,
        "moodline_polarity": mood and mood.polarity,
        "moodline_emotion": mood and mood.emotion,
        "moodline_trend": mood and mood.forecast and mood.forecast.trend,
        "moodline_score": mood and round(mood.score, 1) + 0,
        "moodline_language": mood and mood.language,
        "moodline_rule": rule,
    }
