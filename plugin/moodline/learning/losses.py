"""What training minimises."""

from torch import Tensor
from torch.nn import functional

from moodline.scoring.outputs import DIMENSION, EMOTION, SENTIMENT, SIGNAL

_DIMENSION_WEIGHT = 12.0  # squared errors on -1..1 are small beside cross-entropies
_EMOTION_WEIGHT = 0.5
_TEMPERATURE = 2.0
_FORGIVENESS = 0.15


def set_loss(logits: Tensor, members: Tensor) -> Tensor:
    """Minus the log of a label set's summed probability, or 0 where `members` is NaN. Drops the last axis."""
    return logits.logsumexp(-1) - logits.masked_fill(members == 0, -1e9).logsumexp(-1)


def binary_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy, or 0 where `labels` is NaN."""
    return functional.binary_cross_entropy_with_logits(logits, labels.nan_to_num(), reduction="none") * ~labels.isnan()


def label_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean over the turns of the losses of whichever labels each has."""
    dimensions = labels[:, DIMENSION]
    errors = (logits[:, DIMENSION].tanh() - dimensions.nan_to_num()) * ~dimensions.isnan()
    return (
        set_loss(logits[:, SENTIMENT], labels[:, SENTIMENT])
        + _EMOTION_WEIGHT * set_loss(logits[:, EMOTION], labels[:, EMOTION])
        + _DIMENSION_WEIGHT * errors.square().sum(-1)
        + binary_loss(logits[:, SIGNAL], labels[:, SIGNAL]).sum(-1)
    ).mean()


def teacher_loss(logits: Tensor, taught: Tensor) -> Tensor:
    """How far every output is from the teacher's."""
    student, teacher = logits / _TEMPERATURE, taught / _TEMPERATURE
    soft = (
        functional.cross_entropy(student[:, SENTIMENT], teacher[:, SENTIMENT].softmax(-1))
        + _EMOTION_WEIGHT * functional.cross_entropy(student[:, EMOTION], teacher[:, EMOTION].softmax(-1))
        + binary_loss(student[:, SIGNAL], teacher[:, SIGNAL].sigmoid()).sum(-1).mean()
    )
    errors = logits[:, DIMENSION].tanh() - taught[:, DIMENSION].tanh()
    return _TEMPERATURE**2 * soft + _DIMENSION_WEIGHT * errors.square().sum(-1).mean()


def forgiving_loss(logits: Tensor, members: Tensor) -> Tensor:
    """Like `set_loss`, but bounded, so that a wrong label cannot outweigh many right ones."""
    return (1 - (-_FORGIVENESS * set_loss(logits, members)).exp()) / _FORGIVENESS


def holding_losses(logits: Tensor, held: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """For each turn, how far from the `held` logits are its sentiment, its emotion and dimensions, and its signals."""
    sentiment, emotion = (
        functional.cross_entropy(logits[:, part], held[:, part].softmax(-1), reduction="none")
        for part in (SENTIMENT, EMOTION)
    )
    errors = logits[:, DIMENSION].tanh() - held[:, DIMENSION].tanh()
    feelings = _EMOTION_WEIGHT * emotion + _DIMENSION_WEIGHT * errors.square().sum(-1)
    return sentiment, feelings, binary_loss(logits[:, SIGNAL], held[:, SIGNAL].sigmoid()).sum(-1)


def state_loss(words: list[tuple[Tensor, Tensor]], taught: list[tuple[Tensor, Tensor]]) -> Tensor:
    """How far the token states are from the teacher's, as a share of their size."""
    error = size = words[0][0].new_zeros(())
    for (states, present), (teacher, _) in zip(words, taught, strict=True):
        error = error + ((states - teacher).square().sum(-1) * present).sum()
        size = size + (teacher.square().sum(-1) * present).sum()
    return error / size
