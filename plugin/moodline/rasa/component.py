"""The NLU component."""

import logging
import weakref
from collections.abc import Callable
from typing import Any

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.training_data.message import Message

from moodline.conversation import Turn
from moodline.errors import without_text
from moodline.rasa.events import session_events
from moodline.scoring.prompt import PromptScorer
from moodline.scoring.scorer import CACHE_SIZE, Scorer
from moodline.settings import Settings
from moodline.transcripts.trackers import event_turn
from moodline.versions.follower import Follower
from moodline.versions.shelf import Shelf

log = logging.getLogger(__name__)


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=False)
class MoodScorer(GraphComponent):  # type: ignore[misc]
    """Adds `mood` to each message's parse data. When it cannot, it logs why and leaves the message as it was."""

    def __init__(self, config: dict[str, Any]) -> None:
        self._scorer: PromptScorer | None = None
        try:
            self._scorer = PromptScorer(self._source(config["model"], config["cache_size"]))
        except Exception as error:
            log.error("Moodline could not start, so messages will have no mood. %s", error)

    def _source(self, model: str | None, cache_size: int) -> Callable[[], Scorer]:
        """The model that the pipeline names, or else whichever version is active."""
        if model:
            scorer = Scorer.load(model, cache_size=cache_size)
            return lambda: scorer
        follower = Follower(Shelf(Settings.load()), cache_size)
        weakref.finalize(self, follower.stop)
        return lambda: follower.scorer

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

    async def begin(self, text: str | None, tracker: DialogueStateTracker) -> None:
        """Read any history that is new to this server, then score the message while the pipeline reads it."""
        if self._scorer and (turn := event_turn("user", text)):
            turns = [*_history(tracker), turn]
            await self._scorer.catch_up(turns)
            self._scorer.begin(turns)

    def process(self, messages: list[Message], tracker: DialogueStateTracker | None = None) -> list[Message]:
        if self._scorer is None:
            return messages
        for message in messages:
            try:
                if turn := event_turn("user", message.get("text")):
                    mood, whole = self._scorer.score([*_history(tracker), turn])
                    message.set(
                        "mood", mood.to_dict() | ({} if whole else {"partial_history": True}), add_to_output=True
                    )
            except Exception as error:
                log.error("Moodline could not score a message, so it has no mood. %s", without_text(error))
        return messages


def _history(tracker: DialogueStateTracker | None) -> list[Turn]:
    events = session_events(tracker) if tracker else []
    return [
        turn for event in events if (turn := event_turn(event.type_name, getattr(event, "text", None), event.metadata))
    ]
