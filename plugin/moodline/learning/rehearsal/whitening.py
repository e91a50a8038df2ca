"""Let the layers that read the encoder learn as fast from what a text is about as from how it feels.

Fine-tuning left most of the encoder's variance in a few directions of sentiment. Plain gradient steps follow those,
so they move every similar mood, and hardly notice the topic or word that a team's convention depends on.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

_FLOOR = 0.01


def whitener(inputs: Tensor) -> Tensor:
    """inputs [samples, width] -> the matrix [width, width] that gives every direction the same variance."""
    variances, directions = torch.linalg.eigh(inputs.T @ inputs / len(inputs))
    matrix: Tensor = (directions * (variances / variances.mean() + _FLOOR).rsqrt()) @ directions.T
    return matrix


class _Whitened(nn.Module):
    """A weight as its start plus a change in whitened coordinates."""

    def __init__(self, start: Tensor, matrix: Tensor) -> None:
        super().__init__()
        self.start, self.matrix = start.detach().clone(), matrix

    def forward(self, change: Tensor) -> Tensor:
        return self.start + change @ self.matrix

    def right_inverse(self, start: Tensor) -> Tensor:
        return torch.zeros_like(start)


@contextmanager
def whitened(layer: nn.Module, matrix: Tensor) -> Iterator[None]:
    """Inside, the linear layer learns in whitened coordinates. Afterwards it is a plain layer again."""
    parametrize.register_parametrization(layer, "weight", _Whitened(layer.get_parameter("weight"), matrix))
    try:
        yield
    finally:
        parametrize.remove_parametrizations(layer, "weight")
