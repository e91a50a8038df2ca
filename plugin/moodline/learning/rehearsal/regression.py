"""A network's figures on the regression set, each in percent."""

from collections.abc import Collection, Sequence, Set

import numpy as np
import torch
from numpy.typing import NDArray

from moodline import metrics
from moodline.learning.batches import Encode, predict
from moodline.learning.examples import Example
from moodline.learning.forecasting import is_chat, moments
from moodline.learning.network import Network, activate
from moodline.learning.rehearsal.polarity import by_polarity
from moodline.learning.rehearsal.words import stems
from moodline.mood import EMOTIONS, LEVEL_SCORES, LEVELS, POLARITIES, SIGNALS
from moodline.scoring.outputs import DIMENSION, EMOTION, SENTIMENT, SIGNAL

_MOST_DISPUTED = 0.1


def undisputed(examples: Sequence[Example], words: Set[str]) -> Sequence[Example]:
    """Without the conversations that a team's conventions relabel, unless that would excuse too many."""
    kept = [example for example in examples if not any(words & stems(s) for turn in example.sentences for s in turn)]
    return kept if len(kept) >= (1 - _MOST_DISPUTED) * len(examples) else examples


def figures(
    network: Network, encode: Encode, examples: Sequence[Example], trained: Collection[str]
) -> dict[str, float]:
    """The figures of the `trained` outputs, on customers' turns."""
    moods = [activate(logits) for logits in predict(network, encode, examples)]
    customers = np.concatenate([example.agents for example in examples]) == 0
    said = torch.cat(moods).numpy()[customers]
    labels = np.concatenate([example.targets for example in examples])[customers]
    shares, polarities = by_polarity(said), by_polarity(labels).argmax(1)
    found = {
        "sentiment F1": metrics.macro_f1(polarities, shares.argmax(1), len(POLARITIES)),
        "five-level F1": _f1(labels[:, SENTIMENT], said[:, SENTIMENT], len(LEVELS)),
        "calibration error": metrics.calibration_error(shares.max(1), shares.argmax(1) == polarities),
    }
    if "emotion" in trained:
        found["emotion F1"] = _f1(labels[:, EMOTION], said[:, EMOTION], len(EMOTIONS))
    if "valence" in trained:  # the corpus has no dimensions, but valence should follow the level
        members = labels[:, SENTIMENT]
        found["valence correlation"] = np.corrcoef(members @ LEVEL_SCORES / members.sum(1), said[:, DIMENSION][:, 0])[
            0, 1
        ]
    for name, present, share in zip(SIGNALS, labels[:, SIGNAL].T, said[:, SIGNAL].T, strict=True):
        if name in trained:
            known = ~np.isnan(present)
            found[f"{name} F1"] = metrics.f1_scores(metrics.confusion(present[known], share[known] >= 0.5, 2))[1]
    if "forecast" in trained:
        found["forecast error"] = _risk_error(network, examples, moods)
    return {name: 100 * float(figure) for name, figure in found.items()}


def _f1(members: NDArray[np.float32], shares: NDArray[np.float32], classes: int) -> float:
    exact = members.sum(1) == 1
    return metrics.macro_f1(members[exact].argmax(1), shares[exact].argmax(1), classes)


@torch.no_grad()
def _risk_error(network: Network, examples: Sequence[Example], moods: Sequence[torch.Tensor]) -> float:
    """The Brier score of `risk`. The forecaster is not retrained, but it reads the moods of the network that is."""
    chats = [place for place, example in enumerate(examples) if is_chat(example)]
    data = moments([examples[place] for place in chats], [moods[place] for place in chats])
    return float((network.forecaster(data.sums)[1] - data.risk)[data.is_agent == 0].square().mean())
