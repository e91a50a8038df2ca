"""Rasa's events as turns, for saved trackers and for the live component alike."""

from collections.abc import Iterator, Mapping
from typing import Any

from moodline.conversation import AGENT, CUSTOMER, Turn

SESSION_STARTS = frozenset({"session_started", "restart"})
_AUTHORS = {"bot": "bot", "agent": "operator"}
_CONTROLS = ("EXTERNAL: ", "/restart", "/session_start")


def event_turn(kind: object, text: object) -> Turn | None:
    """The turn in an event, if somebody said something in it. Reminders and session commands are not speech."""
    text = text if isinstance(text, str) else ""
    if kind == "user":
        return None if text.startswith(_CONTROLS) else Turn(CUSTOMER, text)
    if text and isinstance(kind, str) and kind in _AUTHORS:
        return Turn(AGENT, text, _AUTHORS[kind])
    return None


def sessions(tracker: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """One conversation for each session in which something was said, with the tracker's other fields."""
    parts: list[list[dict[str, Any]]] = [[]]
    for event in tracker["events"]:
        if isinstance(event, dict):
            if str(event.get("event")) in SESSION_STARTS:
                parts.append([])
            parts[-1].append(event)
    for events in parts:
        turns = [
            {
                key: value
                for key, value in {**turn._asdict(), "time": event.get("timestamp")}.items()
                if value is not None
            }
            for event in events
            if (turn := event_turn(event.get("event"), event.get("text")))
        ]
        if turns:
            yield {"id": tracker.get("sender_id"), **tracker, "events": events, "turns": turns}
