"""Tell a mislabelled correction from a true one.

Disagreeing with the model is what corrections are for, so that alone proves nothing. A true correction is one that
the model half expected, or that other corrections bear out. This fits a small model of how true labels arise, mixed
with a share of random slips, and asks of each label which of the two it came from.

Tensors are [lessons, polarities]. `members` is 1 for each polarity that a lesson's label set allows.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from moodline.learning.encoders import FrozenEncoder
from moodline.learning.examples import Example, sentences_of
from moodline.learning.network import Network
from moodline.learning.rehearsal.polarity import last_members, last_shares
from moodline.learning.rehearsal.words import mentions


class _Prior(NamedTuple):
    mean: float
    spread: float


# The weights of what speaks for a true label.
_OWN_READING = _Prior(0.9, 0.1)  # the model's log probabilities, a little too sure away from its training data
_SELECTION = _Prior(-1.0, 3.0)  # operators may send mostly the turns that it got wrong, or mostly the others
_LEANING = _Prior(0.0, 0.3)
_CONVENTION = _Prior(8.0, 1.0)
_NEIGHBOURS = _Prior(1.0, 1.5)
# As logits: the share of slips, and the share of those that swap negative and positive.
_SLIPS = _Prior(-1.7, 1.5)
_SWAPS = _Prior(-0.3, 0.5)
_ANY_OTHER = (1 - torch.eye(3)) / 2
_OPPOSITE = torch.tensor([[0, 0, 1], [0.5, 0, 0.5], [1, 0, 0]])

_FLOOR = 1e-4
_BLOCK = 1000  # lessons are compared with each other, at a cost that grows with the cube of their number
_SLIP_SHARES = (0.03, 0.15, 0.3)


def doubts(network: Network, encoder: FrozenEncoder, lessons: Sequence[Example]) -> NDArray[np.float32]:
    """The probability that each lesson's polarity is a slip."""
    encoder.add(sentences_of(lessons))
    messages = [lesson.sentences[-1] for lesson in lessons]
    vectors = np.stack([np.concatenate([encoder.states[s] for s in m]).mean(0, np.float32) for m in messages])
    columns = vectors, last_shares(network, encoder, lessons), last_members(lessons)
    found, blocks = np.zeros(len(lessons), np.float32), math.ceil(len(lessons) / _BLOCK)
    for block in (slice(start, None, blocks) for start in range(blocks)):
        texts = [" ".join(message) for message in messages[block]]
        found[block] = _doubts(texts, *(torch.from_numpy(column[block]).float() for column in columns)).numpy()
    return found


def _doubts(texts: Sequence[str], vectors: Tensor, shares: Tensor, members: Tensor) -> Tensor:
    evidence = [((shares + _FLOOR).log(), _OWN_READING), (torch.eye(3)[shares.argmax(1)], _SELECTION)]
    expected, _ = _fit(evidence, members)
    labels = functional.normalize(members * expected, p=1)
    evidence += [
        *((polarity.expand_as(shares), _LEANING) for polarity in torch.eye(3)),
        (_conventions(texts, expected, members), _CONVENTION),
        (_neighbours(vectors, labels - expected), _NEIGHBOURS),
    ]
    return _fit(evidence, members)[1]


def _neighbours(vectors: Tensor, surprises: Tensor) -> Tensor:
    """Each lesson's surprise as foretold by those of the others, by ridge regression that leaves it out."""
    places, spreads, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    places = functional.normalize(places * spreads.sqrt())
    inverse: Tensor = torch.linalg.inv(places @ places.T + torch.eye(len(places)))
    return surprises - inverse @ surprises / inverse.diagonal()[:, None]


def _conventions(texts: Sequence[str], expected: Tensor, members: Tensor) -> Tensor:
    """The probability, by the other lessons alone, that one of a lesson's words always means a polarity here."""
    common = [list(range(len(texts))), *mentions(texts).values()]  # a whole batch may be one convention
    has = torch.zeros(len(common), len(texts))
    for row, places in enumerate(common):
        has[row, places] = 1

    def likelihood(right: Tensor, slips: float) -> Tensor:
        return ((1 - slips) * right + slips / 2 * (members.sum(1, keepdim=True) - right)).log()

    usual = max((likelihood((expected * members).sum(1, keepdim=True), s) for s in _SLIP_SHARES), key=lambda x: x.sum())
    gains = (likelihood(members, slips) - usual for slips in _SLIP_SHARES)
    odds = [((has @ gain)[:, None] - gain).masked_fill(has[..., None] == 0, -math.inf).amax(0) for gain in gains]
    # Among many words, some look like a convention by chance.
    best = torch.stack(odds).amax(0) - math.log(3 * len(common))
    return functional.pad(best, (0, 1)).softmax(1)[:, :3]


def _fit(evidence: Sequence[tuple[Tensor, _Prior]], members: Tensor) -> tuple[Tensor, Tensor]:
    """Under the likeliest weights and share of slips: the true labels' probabilities, and each label's of a slip."""
    features = torch.stack([feature for feature, _ in evidence], -1)
    means, spreads = torch.tensor([*(prior for _, prior in evidence), _SLIPS, _SWAPS]).T
    free = torch.zeros(len(means), requires_grad=True)
    optimiser = torch.optim.LBFGS([free], max_iter=40, tolerance_change=1e-3, line_search_fn="strong_wolfe")

    def explained() -> tuple[Tensor, Tensor, Tensor]:
        numbers = means + spreads * free
        truth, (slips, swaps) = (features @ numbers[:-2]).softmax(1), numbers[-2:].sigmoid()
        slipped = truth @ torch.lerp(_ANY_OTHER, _OPPOSITE, swaps)
        return truth, (1 - slips) * (truth * members).sum(1) + 1e-9, slips * (slipped * members).sum(1)

    def closure() -> Tensor:
        free.grad = None
        _, meant, slipped = explained()
        loss = free.square().sum() / 2 - (meant + slipped).log().sum()
        torch.autograd.backward(loss)
        return loss

    optimiser.step(closure)  # type: ignore[no-untyped-call]
    with torch.no_grad():
        truth, meant, slipped = explained()
    return truth, slipped / (meant + slipped)
