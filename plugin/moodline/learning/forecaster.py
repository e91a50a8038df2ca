"""The forecaster: a two-level stack from recent exchanges to the next three, for both speakers."""

import torch
from torch import Tensor, nn

from moodline.mood import LEVEL_SCORES
from moodline.scoring.exchanges import AHEAD, EARLIER, LATEST, ROWS
from moodline.scoring.outputs import EMOTION, SENTIMENT

PROSPECT = EMOTION.stop


def prospect_shares(prospects: Tensor) -> Tensor:
    return torch.cat([prospects[..., SENTIMENT].softmax(-1), prospects[..., EMOTION].softmax(-1)], -1)


def level_score(shares: Tensor) -> Tensor:
    return shares[..., SENTIMENT] @ shares.new_tensor(LEVEL_SCORES)


def exchange_features(sums: Tensor) -> Tensor:
    """Exchanges.sums [batch, ROWS, 2, features + 1] -> each speaker's mean mood and log count, flattened."""
    counts = sums[..., -1:]
    return torch.cat([sums[..., :-1] / counts.clamp(min=1), (counts + 1).log()], -1).flatten(1)


def turn_features(inputs: int) -> int:
    """How many features a turn has, if `exchange_features` gives this many."""
    return inputs // (ROWS * 2) - 1


def course(sums: Tensor, coming: Tensor) -> tuple[Tensor, Tensor]:
    """The customer's earlier score, and the outlook: the mean of the latest score and the `coming` one."""
    latest, earlier = level_score(sums[:, LATEST, 0]), sums[:, EARLIER, 0]
    count = earlier[:, -1]
    return torch.where(count > 0, level_score(earlier) / count.clamp(min=1), latest), (latest + coming) / 2


def _perceptron(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 48), nn.ReLU(), nn.Dropout(0.3), nn.Linear(48, outputs))


class Ensemble(nn.Module):
    """One level of the stack: a linear model and a perceptron. [batch, inputs] -> logits [2, batch, outputs]."""

    def __init__(self, inputs: int, ahead: int = AHEAD) -> None:
        super().__init__()
        self.inputs, self.ahead, self.outputs = inputs, ahead, 2 * ahead * PROSPECT + 1
        self.members = nn.ModuleList([nn.Linear(inputs, self.outputs), _perceptron(inputs, self.outputs)])

    def forward(self, features: Tensor) -> Tensor:
        return torch.stack([member(features) for member in self.members])

    def split(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        """[batch, outputs] -> prospects [batch, speaker, exchange, PROSPECT], risk [batch]."""
        return logits[:, :-1].reshape(-1, 2, self.ahead, PROSPECT), logits[:, -1]

    def guesses(self, features: Tensor) -> Tensor:
        """The members' probabilities side by side, for the level above."""
        prospects, risk = self.split(self(features).transpose(0, 1).flatten(0, 1))
        shares = torch.cat([prospect_shares(prospects).flatten(1), risk.sigmoid().unsqueeze(1)], 1)
        return shares.reshape(-1, len(self.members) * self.outputs)


class Forecaster(nn.Module):
    """sums [batch, ROWS, 2, features + 1] -> prospects [batch, 2, AHEAD, PROSPECT], risk and change [batch].

    `change` is in units of the trend's threshold on its side.
    """

    risk_scale: Tensor
    usual: Tensor
    thresholds: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        inputs = ROWS * 2 * (features + 1)
        self.first = Ensemble(inputs)
        self.second = Ensemble(inputs + len(self.first.members) * self.first.outputs)
        self.register_buffer("risk_scale", torch.tensor([1.0, 0.0]))
        self.register_buffer("usual", torch.tensor([1.0, 0.0]))
        self.register_buffer("thresholds", torch.ones(2))

    @property
    def turn_features(self) -> int:
        """More than the network's outputs once it has been fitted on calls."""
        return turn_features(self.first.inputs)

    def stack(self, sums: Tensor) -> tuple[Tensor, Tensor]:
        """The prospects, and the logit of the risk before calibration."""
        features = exchange_features(sums)
        prospects, risk = self.second.split(self.second(torch.cat([features, self.first.guesses(features)], 1)).mean(0))
        return prospect_shares(prospects), risk

    def forward(self, sums: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        prospects, risk = self.stack(sums)
        change = self.departure(*course(sums, level_score(prospects[:, 0]).mean(1)))
        change = change / torch.where(change < 0, self.thresholds[0], self.thresholds[1])
        return prospects, (self.risk_scale[0] * risk + self.risk_scale[1]).sigmoid(), change

    def departure(self, earlier: Tensor, outlook: Tensor) -> Tensor:
        """Strong moods fade, so the outlook is set against what usually remains. Joy that fades is no fall."""
        usual = self.usual[0] * earlier + self.usual[1]
        return (outlook - usual).clamp(min=0) + (outlook - usual.clamp(max=0)).clamp(max=0)
