"""The policy."""

import logging
from typing import Any

from rasa.core.policies.policy import Policy, PolicyPrediction
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.shared.core.constants import ACTION_LISTEN_NAME
from rasa.shared.core.domain import Domain
from rasa.shared.core.trackers import DialogueStateTracker

from moodline.errors import without_text
from moodline.rasa import processor
from moodline.rasa.pausing import marker_is_bare
from moodline.rasa.plugin import Plugin
from moodline.settings import Settings

log = logging.getLogger(__name__)


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=False)
class MoodPolicy(Policy):  # type: ignore[misc]
    """Applies moodline.yml to each message before the bot answers it. It never chooses the bot's answer."""

    plugin: Plugin | None = None

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        return {"priority": 7}  # above RulePolicy

    @classmethod
    def load(cls, *arguments: Any, **options: Any) -> "MoodPolicy":
        policy: MoodPolicy = super().load(*arguments, **options)
        try:
            policy.plugin = Plugin(Settings.load())
            processor.install()
        except Exception as error:
            log.error("Moodline could not start, so the bot answers alone. %s", without_text(error))
        return policy

    def train(self, training_trackers: list[DialogueStateTracker], domain: Domain, **kwargs: Any) -> Resource:
        with self._model_storage.write_to(self._resource):
            return self._resource

    def predict_action_probabilities(
        self, tracker: DialogueStateTracker, domain: Domain, **kwargs: Any
    ) -> PolicyPrediction:
        scores, listen = self._default_predictions(domain), marker_is_bare(tracker)
        scores[domain.index_for_action(ACTION_LISTEN_NAME)] = float(listen)
        return PolicyPrediction(
            scores,
            type(self).__name__,
            self.priority if listen else 0,
            is_no_user_prediction=listen,
            hide_rule_turn=listen,
        )
