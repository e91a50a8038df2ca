"""The context semantic encoder: a BiGRU per speaker, a global BiGRU, and attention over earlier turns.

Its two directions are separate modules. The forward half sees only earlier turns, so its states can be cached and
carry the whole history. The backward half is rerun for every turn, over a window that lists the latest turn first.
"""

import math

import torch
from torch import Tensor, nn

from moodline.learning.message import masked_softmax
from moodline.scoring.cues import CUES
from moodline.scoring.folder import Shape

_LONGEST_MEMORY = 60


def _spread_memory(gru: nn.GRU) -> None:
    """Start the units remembering from a turn or two up to _LONGEST_MEMORY turns.

    By default each forgets half at every turn, and a few hundred conversations are too few to teach it otherwise.
    """
    update_gates = gru.get_parameter("bias_hh_l0").data.chunk(3)[1]
    update_gates.copy_(torch.linspace(0, math.log(_LONGEST_MEMORY), gru.hidden_size))


class SpeakerGRUs(nn.Module):
    """One direction of both speakers' BiGRUs. Each GRU steps only on its own speaker's turns.

    turns [batch, length, width], agents [batch, length], start [2, batch, hidden]
    -> each turn's state in its speaker's GRU [batch, length, hidden], and the last states [2, batch, hidden].
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.customer = nn.GRU(shape.width, shape.hidden, batch_first=True)
        self.agent = nn.GRU(shape.width, shape.hidden, batch_first=True)

    def forward(self, turns: Tensor, agents: Tensor, start: Tensor) -> tuple[Tensor, Tensor]:
        steps = torch.arange(turns.shape[1] + 1, device=turns.device, dtype=turns.dtype)
        agents = agents.unsqueeze(-1)
        customer = self._latest(self.customer, turns, 1 - agents, start[:1], steps)
        agent = self._latest(self.agent, turns, agents, start[1:2], steps)
        return customer + agents * (agent - customer), torch.stack([customer[:, -1], agent[:, -1]])

    @staticmethod
    def _latest(gru: nn.GRU, turns: Tensor, own: Tensor, start: Tensor, steps: Tensor) -> Tensor:
        taken = (own.cumsum(1) == steps).to(turns.dtype)  # [batch, turn, own turns so far], one-hot
        states = gru((taken[:, :, 1:] * own).transpose(1, 2) @ turns, start.contiguous())[0]
        return taken @ torch.cat([start.transpose(0, 1), states], 1)


class ForwardContext(nn.Module):
    """messages [batch, length, width], cues [batch, length, CUES], agents [batch, length], memory [3, batch, hidden]
    -> rows [batch, length, width + 2 hidden + 1], and the memory after the last turn.

    A row is the turn's vector, its speaker's forward state, the global forward state, and 1 for an agent.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.cues = nn.Sequential(nn.Linear(CUES + 1, shape.hidden), nn.ReLU(), nn.Linear(shape.hidden, shape.width))
        self.norm = nn.Sequential(nn.LayerNorm(shape.width), nn.Dropout(0.1))
        self.speakers = SpeakerGRUs(shape)
        self.overall = nn.GRU(shape.width + shape.hidden, shape.hidden, batch_first=True)
        for gru in self.speakers.customer, self.speakers.agent, self.overall:
            _spread_memory(gru)

    def forward(self, messages: Tensor, cues: Tensor, agents: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        turns = self.norm(messages + self.cues(torch.cat([4 * cues, agents.unsqueeze(-1)], -1)))
        spoken, speakers = self.speakers(turns, agents, memory)
        overall, last = self.overall(torch.cat([turns, spoken], -1), memory[2:].contiguous())
        return torch.cat([turns, spoken, overall, agents.unsqueeze(-1)], -1), torch.cat([speakers, last])


class BackwardContext(nn.Module):
    """turns [batch, window, width], spoken and overall forward states [batch, window, hidden], agents [batch, window]
    -> the global BiGRU's states g [batch, window, 2 hidden].
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.speakers = SpeakerGRUs(shape)
        self.overall = nn.GRU(2 * shape.hidden, shape.hidden, batch_first=True)

    def forward(self, turns: Tensor, spoken: Tensor, overall: Tensor, agents: Tensor) -> Tensor:
        backward = self.speakers(turns, agents, spoken.new_zeros(2, spoken.shape[0], self.overall.hidden_size))[0]
        return torch.cat([overall, self.overall(torch.cat([spoken, backward], -1))[0]], -1)


class ContextAttention(nn.Module):
    """turns [batch, window, width], g [batch, window, 2 hidden], earlier [batch, window, window] -> G [.., width]."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.match = nn.Linear(shape.width, 2 * shape.hidden, bias=False)
        self.fuse = nn.Sequential(nn.Linear(4 * shape.hidden, shape.width), nn.ReLU())
        self.scale = (2 * shape.hidden) ** -0.5

    def forward(self, turns: Tensor, g: Tensor, earlier: Tensor) -> Tensor:
        weights = masked_softmax(self.match(turns) @ g.transpose(1, 2) * self.scale, earlier) * earlier
        context: Tensor = self.fuse(torch.cat([g, weights @ g], -1))
        return context
