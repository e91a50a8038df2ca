"""The NLU component."""

import logging
import traceback
from typing import Any

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.training_data.message import Message

from moodline.conversation import Turn
from moodline.errors import MoodlineError
from moodline.scoring.prompt import PromptScorer
from moodline.scoring.scorer import CACHE_SIZE, Scorer
from moodline.transcripts.trackers import SESSION_STARTS, event_turn

log = logging.getLogger(__name__)


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=False)
class MoodScorer(GraphComponent):  # type: ignore[misc]
    """Adds `mood` to each message's parse data. When it cannot, it logs why and leaves the message as it was."""

    def __init__(self, config: dict[str, Any]) -> None:
        self._scorer: PromptScorer | None = None
        try:
            self._scorer = PromptScorer(Scorer.load(config["model"], cache_size=config["cache_size"]))
        except Exception as error:
            log.error("Moodline could not start, so messages will have no mood. %s", error)

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        return {"model": None, "cache_size": CACHE_SIZE}

    @classmethod
    def create(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> "MoodScorer":
        return cls(config)

    def process(self, messages: list[Message], tracker: DialogueStateTracker | None = None) -> list[Message]:
        if self._scorer is None:
            return messages
        for message in messages:
            try:
                if turn := event_turn("user", message.get("text")):
                    mood, whole = self._scorer.score([*session_turns(tracker), turn])
                    message.set(
                        "mood", mood.to_dict() | ({} if whole else {"partial_history": True}), add_to_output=True
                    )
            except Exception as error:
                log.error("Moodline could not score a message, so it has no mood. %s", _without_text(error))
        return messages


def session_turns(tracker: DialogueStateTracker | None) -> list[Turn]:
    """The current session's turns, from all events: `applied_events` would drop form and fallback turns."""
    turns = []
    for event in reversed(tracker.events if tracker else ()):
        if event.type_name in SESSION_STARTS:
            break
        if turn := event_turn(event.type_name, getattr(event, "text", None)):
            turns.append(turn)
    return turns[::-1]


def _without_text(error: Exception) -> str:
    """Another library's message may quote the customer, so only its type and its place are logged."""
    if isinstance(error, MoodlineError):
        return str(error)
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"
