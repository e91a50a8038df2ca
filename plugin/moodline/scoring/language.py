"""Identify a conversation's language from all that the customer has written."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Evidence = NDArray[np.float32]

# Head starts, in nats. On short texts the evidence alone is often wrong: "thanks" is Xhosa.
SUPPORTED_PRIOR = 12.0
FIRST_LANGUAGE_PRIOR = 4.0
AGENT_PRIOR = 10.0
_ENOUGH_CHARACTERS = 600


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_pickled_model(MODEL_FILE)


def known_languages() -> list[str]:
    """The ISO 639-1 codes that can be told apart."""
    return list(_identifier().nb_classes)


def evidence(words: str) -> Evidence:
    """Each language's log-likelihood. Naive Bayes adds up, so a conversation's evidence is the sum of its turns'."""
    identifier = _identifier()
    counts = identifier.instance2fv(f" {words[:_ENOUGH_CHARACTERS].lower()} " if any(map(str.isalpha, words)) else "")
    found = (counts != 0).nonzero()[0]
    likelihoods: Evidence = counts[found].astype(np.float32) @ identifier.nb_ptc[found]
    likelihoods -= likelihoods.max()
    return likelihoods


class LanguageChooser:
    """Weighs the evidence with a prior for the model's languages, its first one, and the one the agent writes."""

    def __init__(self, supported: Sequence[str]) -> None:
        self._codes = known_languages()
        self._prior = np.array([SUPPORTED_PRIOR * (code in supported) for code in self._codes], np.float32)
        self._prior[self._codes.index(supported[0])] += FIRST_LANGUAGE_PRIOR

    def prior(self, agent: Evidence) -> Evidence:
        """The agent's language leads the others by as much as it is evident, up to AGENT_PRIOR."""
        prior: Evidence = self._prior + (agent - agent[(agent + self._prior).argmax()]).clip(-AGENT_PRIOR, 0)
        return prior

    def choose(self, customer: Evidence, prior: Evidence) -> str:
        return self._codes[int((customer + prior).argmax())]
