"""The small float part of a model, assembled: everything between the encoder and the outputs."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from moodline.learning.context import BackwardContext, ContextAttention, ForwardContext
from moodline.learning.forecaster import Forecaster
from moodline.learning.graph import AffectiveInteraction
from moodline.learning.message import SentenceAttention, WordAttention, masked_softmax
from moodline.scoring.folder import Shape
from moodline.scoring.outputs import DIMENSION, EMOTION, OUTPUTS, SENTIMENT, SIGNAL

FUSIONS = ("concatenation", "sum", "max")


@dataclass(frozen=True, slots=True)
class Parts:
    """Switches that show what each part adds. A model folder always holds a WHOLE network."""

    context: bool = True
    graph: bool = True
    fusion: str = FUSIONS[0]


WHOLE = Parts()


class Fusion(nn.Module):
    """Each encoder's features [batch, window, its width] -> M [batch, window, self.width]."""

    def __init__(self, widths: list[int], method: str) -> None:
        super().__init__()
        self.reduce = dict(zip(FUSIONS, (None, torch.sum, torch.amax), strict=True))[method]
        self.width = max(widths) if self.reduce else sum(widths)
        self.widen = nn.ModuleList(_resizing(width, self.width if self.reduce else width) for width in widths)

    def forward(self, features: list[Tensor]) -> Tensor:
        features = [widen(own) for widen, own in zip(self.widen, features, strict=True)]
        return self.reduce(torch.stack(features), 0) if self.reduce else torch.cat(features, -1)


def _resizing(width: int, wanted: int) -> nn.Module:
    return nn.Identity() if width == wanted else nn.Linear(width, wanted)


class SentimentClassifier(nn.Module):
    """M [batch, window, features], focus (one-hot) and present [batch, window] -> logits [batch, OUTPUTS].

    The turn's own features go in beside the attended ones; alone, attention blurs a turn with its neighbours.
    """

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.match = nn.Linear(features, features, bias=False)
        self.scale = features**-0.5
        self.hidden = nn.Sequential(nn.Dropout(0.15), nn.Linear(2 * features, width), nn.ReLU())
        self.heads = nn.Linear(width, OUTPUTS)

    def forward(self, features: Tensor, focus: Tensor, present: Tensor) -> Tensor:
        own = focus.unsqueeze(1) @ features
        weights = masked_softmax(self.match(own) @ features.transpose(1, 2) * self.scale, present.unsqueeze(1))
        logits: Tensor = self.heads(self.hidden(torch.cat([own, weights @ features], -1).squeeze(1)))
        return logits


class WindowReader(nn.Module):
    """rows [batch, window, row], latest turn first; focus [batch], the place of the turn to read -> logits."""

    def __init__(self, shape: Shape, parts: Parts) -> None:
        super().__init__()
        self.parts = parts
        self.columns = [shape.width, shape.hidden, shape.hidden, 1]
        self.backward_context = BackwardContext(shape)
        self.attention = ContextAttention(shape)
        self.interaction = AffectiveInteraction(shape)
        self.nodes = nn.Identity() if parts.context else _resizing(shape.width, 2 * shape.hidden)
        self.fusion = Fusion([shape.width] * parts.context + [shape.hidden] * parts.graph + [shape.width], parts.fusion)
        self.classifier = SentimentClassifier(self.fusion.width, shape.width)

    def forward(self, rows: Tensor, focus: Tensor, present: Tensor | None = None) -> Tensor:
        turns, spoken, overall, agents = torch.split(rows, self.columns, -1)
        agents = agents.squeeze(-1)
        present = agents >= 0 if present is None else present
        places = torch.arange(rows.shape[1], device=rows.device)
        age = places - places.unsqueeze(1)
        g = self.backward_context(turns, spoken, overall, agents) if self.parts.context else self.nodes(turns)
        context = [self.attention(turns, g, (age > 0) & present.unsqueeze(1))] if self.parts.context else []
        interaction = [self.interaction(g, agents, present, age)] if self.parts.graph else []
        features = self.fusion([*context, *interaction, turns])
        logits: Tensor = self.classifier(features, (places == focus.unsqueeze(1)).to(rows.dtype), present)
        return logits


def activate(logits: Tensor) -> Tensor:
    """Logits to probabilities, and to -1..1 for the dimensions."""
    sentiment, emotion = logits[:, SENTIMENT].softmax(-1), logits[:, EMOTION].softmax(-1)
    return torch.cat([sentiment, emotion, logits[:, DIMENSION].tanh(), logits[:, SIGNAL].sigmoid()], -1)


class Network(nn.Module):
    """Reads many turns of many conversations at once, each through the same window that it would have when served."""

    def __init__(self, shape: Shape, parts: Parts = WHOLE) -> None:
        super().__init__()
        self.shape = shape
        self.words = WordAttention(shape)
        self.sentences = SentenceAttention(shape)
        self.forward_context = ForwardContext(shape)
        self.reader = WindowReader(shape, parts)
        self.forecaster = Forecaster(OUTPUTS)

    def forward(self, messages: Tensor, cues: Tensor, agents: Tensor, targets: Tensor) -> Tensor:
        """messages [conversations, length, width], with their cues and agents -> logits [targets, OUTPUTS].

        A target is a conversation, a turn in it, and the number of later turns that it may see: 0 when live.
        """
        memory = messages.new_zeros(3, len(messages), self.shape.hidden)
        rows = self.forward_context(messages, cues, agents, memory)[0]
        conversation, turn, later = targets.unsqueeze(-1).unbind(1)
        window = int((turn.clamp(max=self.shape.past) + 1 + later).max())  # lone messages pay for no padding
        places = turn + later - torch.arange(window, device=rows.device)
        present = (places >= 0) & (places >= turn - self.shape.past)
        logits: Tensor = self.reader(rows[conversation, places.clamp(min=0)], later.squeeze(-1), present)
        return logits
