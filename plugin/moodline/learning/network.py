"""The small float part of a model, assembled: everything between the encoder and the outputs."""

import torch
from torch import Tensor, nn

from moodline.learning.context import BackwardContext, ContextAttention, ForwardContext
from moodline.learning.forecaster import Forecaster
from moodline.learning.graph import AffectiveInteraction
from moodline.learning.message import SentenceAttention, WordAttention, masked_softmax
from moodline.scoring.folder import Shape
from moodline.scoring.outputs import DIMENSION, EMOTION, OUTPUTS, SENTIMENT, SIGNAL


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

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.parts = [shape.width, shape.hidden, shape.hidden, 1]
        self.backward_context = BackwardContext(shape)
        self.attention = ContextAttention(shape)
        self.interaction = AffectiveInteraction(shape)
        self.classifier = SentimentClassifier(2 * shape.width + shape.hidden, shape.width)

    def forward(self, rows: Tensor, focus: Tensor, present: Tensor | None = None) -> Tensor:
        turns, spoken, overall, agents = torch.split(rows, self.parts, -1)
        agents = agents.squeeze(-1)
        present = agents >= 0 if present is None else present
        places = torch.arange(rows.shape[1], device=rows.device)
        age = places - places.unsqueeze(1)
        g = self.backward_context(turns, spoken, overall, agents)
        context = self.attention(turns, g, (age > 0) & present.unsqueeze(1))
        features = torch.cat([context, self.interaction(g, agents, present, age), turns], -1)
        logits: Tensor = self.classifier(features, (places == focus.unsqueeze(1)).to(rows.dtype), present)
        return logits


def activate(logits: Tensor) -> Tensor:
    """Logits to probabilities, and to -1..1 for the dimensions."""
    sentiment, emotion = logits[:, SENTIMENT].softmax(-1), logits[:, EMOTION].softmax(-1)
    return torch.cat([sentiment, emotion, logits[:, DIMENSION].tanh(), logits[:, SIGNAL].sigmoid()], -1)


class Network(nn.Module):
    """Reads many turns of many conversations at once, each through the same window that it would have when served."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.words = WordAttention(shape)
        self.sentences = SentenceAttention(shape)
        self.forward_context = ForwardContext(shape)
        self.reader = WindowReader(shape)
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
