"""Rasa's events as the store's entries, and the notes that Moodline leaves on them."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from rasa.shared.core.events import Event, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker

from moodline.labels import parse_correction
from moodline.logged import LoggedTurn
from moodline.masking import SECRET
from moodline.settings import Settings
from moodline.store.entries import Correction, Entry, SessionStart
from moodline.store.tables import digest
from moodline.transcripts.trackers import NOTE, SESSION_STARTS, event_note, part, turn_fields

SOURCE = "rasa"


def note_on(event: Event) -> dict[str, Any]:
    """The event's note, to read or to write in."""
    note: dict[str, Any] = (event.parse_data if isinstance(event, UserUttered) else event.metadata).setdefault(NOTE, {})
    return note


def session_events(tracker: DialogueStateTracker) -> list[Event]:
    """All events since the session's start: `applied_events` would drop form and fallback turns."""
    return list(takewhile(lambda event: event.type_name not in SESSION_STARTS, reversed(tracker.events)))[::-1]


def session_turns(tracker: DialogueStateTracker, settings: Settings) -> list[LoggedTurn]:
    spoken = (event for event in session_events(tracker) if event.type_name in ("user", "bot", "agent"))
    return [turn for event in spoken if (turn := logged_turn(event.as_dict(), settings))]


def session_entries(tracker: DialogueStateTracker, turns: Sequence[LoggedTurn]) -> list[Entry]:
    """The session's start, and these turns of it."""
    starts = (event for event in reversed(tracker.events) if event.type_name in SESSION_STARTS)
    start = SessionStart(next(starts, tracker.events[0]).timestamp)
    return [Entry(str(tracker.sender_id), start), *(Entry(str(tracker.sender_id), turn) for turn in turns)]


def ends_in_a_correction(tracker: DialogueStateTracker) -> bool:
    since_message = takewhile(lambda event: not isinstance(event, UserUttered), reversed(tracker.events))
    return any(_is_correction(event.as_dict()) for event in since_message if event.type_name == "agent")


def items(event: dict[str, Any], settings: Settings) -> Iterator[LoggedTurn | SessionStart | Correction]:
    """What there is to store of an event."""
    if event["event"] in SESSION_STARTS:
        yield SessionStart(event["timestamp"])
    elif turn := logged_turn(event, settings):
        yield turn
    if _is_correction(event):
        data = event["data"]
        sentiment, turn_id = parse_correction(data["sentiment"]), _named(data, "message_id")
        name = digest(f"{event['timestamp']!r} {turn_id} {sentiment}")
        yield Correction(name, event["timestamp"], sentiment, _named(data, "operator"), turn_id)


def logged_turn(event: dict[str, Any], settings: Settings) -> LoggedTurn | None:
    """Events have no ids, so a turn has its message's, its delivery's, or one derived from its time and text."""
    if not (fields := turn_fields(event)):
        return None
    note = event_note(event)
    # A turn that never passed the policy may hold a secret anywhere.
    unchecked = settings.store.secret_slots and event["event"] != "agent" and "line" not in note
    text = note.get("masked", SECRET if unchecked else fields["text"])
    return LoggedTurn.from_dict(
        {
            **fields,
            "text": text,
            "id": note.get("id") or event.get("message_id") or digest(f"{event['timestamp']!r} {text}"),
            "time": note.get("time", event["timestamp"]),
            "source": SOURCE,
            "operator": _named(part(event, "data"), "operator"),
            "slots": note.get("slots"),
            "mood": part(event, "parse_data").get("mood"),
            "decision": note.get("decision"),
        }
    )


def _is_correction(event: dict[str, Any]) -> bool:
    return event["event"] == "agent" and "sentiment" in part(event, "data")


def _named(data: dict[str, Any], key: str) -> str | None:
    return str(data[key]) if data.get(key) else None
