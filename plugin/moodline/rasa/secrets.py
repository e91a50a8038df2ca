"""Find the answers to secret slots in a session, and note each message's text without them."""

from collections.abc import Collection, Sequence
from typing import Any

from rasa.shared.core.constants import REQUESTED_SLOT
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import BotUttered, Event, SlotSet, UserUttered

from moodline.conversation import is_payload
from moodline.masking import mask_secrets, spellings
from moodline.rasa.events import note_on


def note_masked_texts(events: Sequence[Event], fresh: Sequence[Event], slots: Collection[str], domain: Domain) -> None:
    """Note the `fresh` messages among a session's `events`. An answer to a secret question is masked whole."""
    entities = {mapping.get("entity") for slot in domain.slots if slot.name in slots for mapping in slot.mappings}
    secrets: set[str] = set()
    for event in events:
        if isinstance(event, SlotSet) and event.key in slots:
            secrets.update(spellings(event.value))
        elif isinstance(event, UserUttered):
            for entity in (entity for entity in event.entities if entity.get("entity") in entities):
                secrets.update(spellings(entity.get("value")))
                if "start" in entity and "end" in entity:
                    secrets.add((event.text or "")[entity["start"] : entity["end"]])
            if note_on(event).get("secret") and event.text and not is_payload(event.text):
                secrets.add(event.text)
    for event in fresh:
        if isinstance(event, (UserUttered, BotUttered)) and event.text:
            note_on(event)["masked"] = mask_secrets(event.text, secrets)


def note_secret_answer(message: UserUttered, filled: dict[str, Any], slots: Collection[str]) -> None:
    """Call this before the message fills any slot."""
    if filled.get(REQUESTED_SLOT) in slots:
        note_on(message)["secret"] = True
