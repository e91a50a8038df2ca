"""Rasa's events as turns, for saved trackers and for the live plugin alike."""

from collections.abc import Iterator, Mapping
from typing import Any

from moodline.conversation import AGENT, CUSTOMER, MOODLINE, Turn
from moodline.logged import FALLBACK_INTENT

SESSION_STARTS = frozenset({"session_started", "restart"})
# Moodline's note on an event: in the parse data of a customer's, whose metadata they can write, and else in metadata.
NOTE = "moodline"
_AUTHORS = {"bot": "bot", "agent": "operator"}
_CONTROLS = ("EXTERNAL: ", "/restart", "/session_start")
_FALLBACK_RESPONSES = ("utter_default", "utter_ask_rephrase")


def event_turn(kind: object, text: object, metadata: object = None) -> Turn | None:
    """The turn in an event, if somebody said something in it. Reminders and session commands are not speech."""
    text = text if isinstance(text, str) else ""
    if kind == "user":
        return None if text.startswith(_CONTROLS) else Turn(CUSTOMER, text)
    if text and isinstance(kind, str) and kind in _AUTHORS:
        return Turn(AGENT, text, MOODLINE if "line" in part(metadata, NOTE) else _AUTHORS[kind])
    return None


def part(fields: object, key: str) -> dict[str, Any]:
    """The mapping under `key`, or an empty one."""
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, dict) else {}


def event_note(event: Mapping[str, Any]) -> dict[str, Any]:
    return part(event.get("parse_data" if event.get("event") == "user" else "metadata"), NOTE)


def turn_fields(event: dict[str, Any]) -> dict[str, Any] | None:
    """An event as a transcript's turn, with what the rules read."""
    if not (turn := event_turn(event.get("event"), event.get("text"), event.get("metadata"))):
        return None
    note, intent = event_note(event), part(event.get("parse_data"), "intent").get("name")
    response = part(event, "metadata").get("utter_action") if turn.speaker == AGENT else None
    fields = {
        "author": turn.author,
        "time": event.get("timestamp"),
        "channel": event.get("input_channel"),
        "intent": intent,
        "response": response,
        "fallback": intent == FALLBACK_INTENT or response in _FALLBACK_RESPONSES or note.get("fallback"),
        "held": note.get("held"),
    }
    return {"speaker": turn.speaker, "text": turn.text, **{key: value for key, value in fields.items() if value}}


def sessions(tracker: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """One conversation for each session in which something was said, with the tracker's other fields."""
    parts: list[list[dict[str, Any]]] = [[]]
    for event in tracker["events"]:
        if isinstance(event, dict):
            if str(event.get("event")) in SESSION_STARTS:
                parts.append([])
            parts[-1].append(event)
    for events in parts:
        if turns := _session_turns(events):
            yield {"id": tracker.get("sender_id"), **tracker, "events": events, "turns": turns}


def _session_turns(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A customer's turn has the slots as they were when the bot began to answer it."""
    turns, slots, unanswered = [], {}, None
    for event in events:
        if event.get("event") == "slot":
            slots[str(event.get("name"))] = event.get("value")
        elif event.get("event") == "action":
            unanswered = None
        elif turn := turn_fields(event):
            turns.append(turn)
            unanswered = turn if turn["speaker"] == CUSTOMER else unanswered
        if unanswered and slots:
            unanswered["slots"] = dict(slots)
    return turns
