"""The affective interaction encoder: a directed graph over the turns, and two convolutions.

A window has about ten nodes, so the graph is kept as dense adjacency matrices, which export as plain products.
"""

import torch
from torch import Tensor, nn
from torch_geometric.nn import DenseGraphConv, Linear

from moodline.learning.message import masked_softmax
from moodline.scoring.folder import Shape

RELATIONS = 8


def relations(agents: Tensor, age: Tensor) -> Tensor:
    """Each edge's type [batch, target, source], from who speaks at its two ends and which of them came first."""
    return 4 * agents.unsqueeze(2) + 2 * agents.unsqueeze(1) + (age > 0).to(agents.dtype)


class RelationalConvolution(nn.Module):
    """nodes [batch, window, width], weights and types [batch, target, source], own_weight [batch, window, 1]
    -> [batch, window, hidden].

    torch-geometric's RGCNConv with a weight on each edge, which that layer does not take.
    A type of -1 means that there is no edge.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.neighbours = Linear(RELATIONS * width, hidden, bias=False)
        self.root = Linear(width, hidden)

    def forward(self, nodes: Tensor, weights: Tensor, own_weight: Tensor, types: Tensor) -> Tensor:
        kinds = torch.arange(RELATIONS, device=nodes.device, dtype=nodes.dtype)[:, None]
        edges = (types.unsqueeze(2) == kinds).to(nodes.dtype)  # [batch, target, relation, source]
        adjacency = edges * weights.unsqueeze(2) / edges.sum(-1, keepdim=True).clamp(min=1)
        gathered = (adjacency.flatten(1, 2) @ nodes).reshape(nodes.shape[0], -1, self.neighbours.in_channels)
        convolved: Tensor = self.neighbours(gathered) + self.root(own_weight * nodes)
        return convolved


class AffectiveInteraction(nn.Module):
    """g [batch, window, 2 hidden], agents and present [batch, window], age [target, source] -> h [.., hidden].

    `age` is how many turns the source came before the target.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.window = shape.graph_window
        self.match = nn.Linear(2 * shape.hidden, 2 * shape.hidden, bias=False)
        self.scale = (2 * shape.hidden) ** -0.5
        self.first = RelationalConvolution(2 * shape.hidden, shape.hidden)
        self.second = DenseGraphConv(shape.hidden, shape.hidden)

    def forward(self, g: Tensor, agents: Tensor, present: Tensor, age: Tensor) -> Tensor:
        near = (age.abs() <= self.window) & present.unsqueeze(1)
        weights = masked_softmax(self.match(g) @ g.transpose(1, 2) * self.scale, near)
        edges = (near & (age != 0)).to(g.dtype)
        own_weight = (weights * (1 - edges)).sum(-1, keepdim=True)
        hidden = self.first(g, weights, own_weight, (relations(agents, age) + 1) * edges - 1).relu()
        interaction: Tensor = self.second(hidden, edges).relu()
        return interaction
