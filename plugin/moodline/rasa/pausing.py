"""Mirror a handoff in the tracker, so that Rasa's own rewinds neither undo it nor bring it back.

A fallback rewinds to the action before the last `action_listen`. Each change therefore goes between a marker action and
a new `action_listen`, and the policy listens whenever a rewind lays the marker bare. Both are hidden from stories and
TED, as a rule's turn is, so the bot takes up the conversation where it left it.
"""

from typing import Any

from rasa.shared.core.constants import ACTION_DEACTIVATE_LOOP_NAME, ACTION_LISTEN_NAME, REQUESTED_SLOT
from rasa.shared.core.events import (
    ActionExecuted,
    ActiveLoop,
    ConversationPaused,
    ConversationResumed,
    Event,
    SlotSet,
    UserUtteranceReverted,
    UserUttered,
)
from rasa.shared.core.trackers import DialogueStateTracker

from moodline.handoff.records import NOBODY, WAITING, Handoff
from moodline.rasa.events import note_on
from moodline.transcripts.trackers import NOTE, part

_POLICY = "MoodPolicy"


def held_for(tracker: DialogueStateTracker) -> str | None:
    """The handoff for which Moodline paused the bot. A pause of the builder's own is none of its business."""
    return _last_note(tracker, ConversationPaused).get("handoff") if tracker.is_paused() else None


def disown(message: UserUttered, turn: str) -> None:
    """The store did not confirm a handoff at this turn, and the customer is not told of one. It may yet have it."""
    note_on(message)["disowned"] = turn


def given_up(tracker: DialogueStateTracker, handoff: Handoff) -> str | None:
    """The outcome with which the bot ended this handoff itself, while the store was out of reach."""
    notes = (part(event.parse_data, NOTE) for event in tracker.events if isinstance(event, UserUttered))
    if handoff.state == WAITING and handoff.turn and any(note.get("disowned") == handoff.turn for note in notes):
        return NOBODY
    note = _last_note(tracker, ConversationResumed)
    return note.get("outcome") if note.get("handoff") == handoff.id else None


def mirror(tracker: DialogueStateTracker, handoff: str | None, outcome: str | None = None) -> None:
    """Pause for this handoff, or with None resume. An `outcome` is one that the store does not know of."""
    if (held := held_for(tracker)) != handoff:
        change = ConversationPaused if handoff else ConversationResumed
        end_turn(tracker, change(metadata={NOTE: {"handoff": handoff or held, "outcome": outcome}}))


def end_turn(tracker: DialogueStateTracker, *events: Event) -> None:
    """Leave any form, which would take the next message as an answer, and listen."""
    leaving = [ActiveLoop(None), SlotSet(REQUESTED_SLOT, None)] if tracker.active_loop_name else []
    tracker.update_with_events([_action(ACTION_DEACTIVATE_LOOP_NAME), *leaving, *events, _listen()], None)


def set_aside(tracker: DialogueStateTracker) -> None:
    """Keep the latest message among the events, but out of the dialogue, so that nothing ever answers it."""
    tracker.update_with_events([UserUtteranceReverted(), _listen()], None)


def marker_is_bare(tracker: DialogueStateTracker) -> bool:
    return bool(
        tracker.latest_action_name == ACTION_DEACTIVATE_LOOP_NAME
        and tracker.get_last_event_for(ActionExecuted).policy == _POLICY
    )


def _action(name: str) -> ActionExecuted:
    return ActionExecuted(name, _POLICY, 1.0, hide_rule_turn=True)


def _listen() -> ActionExecuted:
    return _action(ACTION_LISTEN_NAME)


def _last_note(tracker: DialogueStateTracker, kind: Any) -> dict[str, Any]:
    return next((part(event.metadata, NOTE) for event in reversed(tracker.events) if isinstance(event, kind)), {})
