"""Make probabilities mean what they say, on turns that training has not seen."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from moodline.learning.losses import binary_loss, set_loss
from moodline.scoring.outputs import EMOTION, SENTIMENT, SIGNAL


def fit_scale(loss_of: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
    """The scale and shift that minimise the summed loss. A prior keeps them near 1 and 0 when there are few labels."""
    free = torch.zeros(2, requires_grad=True)
    optimiser = torch.optim.LBFGS([free], max_iter=50, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        free.grad = None
        loss = loss_of(free[0].exp(), free[1]).sum() + 4 * free[0].square() + free[1].square()
        torch.autograd.backward(loss)
        return loss

    optimiser.step(closure)  # type: ignore[no-untyped-call]
    return torch.stack([free[0].exp(), free[1]]).detach()


def fit_platt(logits: Tensor, labels: Tensor) -> Tensor:
    return fit_scale(lambda scale, shift: binary_loss(scale * logits + shift, labels))


def _fit_temperature(logits: Tensor, members: Tensor) -> Tensor:
    return fit_scale(lambda scale, _: set_loss(scale * logits, members))


def calibrate(heads: nn.Linear, logits: Tensor, labels: Tensor) -> None:
    """Fold a temperature for sentiment and emotion, and Platt's scale and shift for each signal, into the heads."""
    fitted = [(part, _fit_temperature(logits[:, part], labels[:, part])) for part in (SENTIMENT, EMOTION)]
    fitted += [(slice(i, i + 1), fit_platt(logits[:, i], labels[:, i])) for i in range(SIGNAL.start, SIGNAL.stop)]
    with torch.no_grad():
        for part, numbers in fitted:
            scale, shift = numbers.tolist()
            heads.weight[part] *= scale
            heads.bias[part] = heads.bias[part] * scale + shift
