"""The slots that Moodline fills in a Rasa bot."""

from typing import Any

from moodline.mood import EMOTIONS, POLARITIES, TRENDS, Mood

# The ones that `moodline init` declares. Each slot slows every one of Rasa's policies, so the others are optional.
SLOTS: dict[str, dict[str, Any]] = {
    "moodline_polarity": {"type": "categorical", "values": list(POLARITIES)},
    "moodline_emotion": {"type": "categorical", "values": list(EMOTIONS)},
    "moodline_trend": {"type": "categorical", "values": list(TRENDS)},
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
