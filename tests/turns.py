"""Turns with a chosen mood, for tests that are not about the model."""

import time
import uuid
from dataclasses import replace

from moodline.decision import Decision
from moodline.logged import LoggedTurn
from moodline.mood import LEVELS, Forecast, Mood, Prospect


def mood(score=0.0, *, trend="steady", risk=0.3, language="en", emotion=None, **signals):
    label = LEVELS[round(2 * score) + 2]
    return Mood(
        label=label,
        polarity=label.removeprefix("very_"),
        score=float(score),
        confidence=1.0,
        probabilities={level: float(level == label) for level in LEVELS},
        emotion=emotion or ("frustrated" if "negative" in label else "neutral"),
        signals={"wants_human": 0.0, "repeating": 0.0, "abusive": 0.0, **signals},
        forecast=Forecast((Prospect(score, None),) * 3, (Prospect(0.0, None),) * 3, trend, risk),
        language=language,
        language_supported=True,
        model="test",
    )


def said(text="Hello there", felt=None, **fields):
    return replace(LoggedTurn("customer", text, id=uuid.uuid4().hex, time=time.time(), mood=felt), **fields)


def answered(text="Hi", **fields):
    return said(text, speaker="agent", author="bot", **fields)


def escalated(text="A person, please", felt=None, **decision):
    fields = {"queue": "default", "priority": "normal", **decision}
    return said(text, felt or mood(), decision=Decision("handoff", "asked", {"wants_human": 0.9}, **fields))
