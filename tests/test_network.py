import math

import numpy as np
import pytest
import torch
from torch_geometric.nn import RGCNConv

from moodline.learning.calibration import calibrate
from moodline.learning.context import ForwardContext, SpeakerGRUs
from moodline.learning.examples import to_examples
from moodline.learning.forecasting import moments
from moodline.learning.graph import RELATIONS, AffectiveInteraction, RelationalConvolution, relations
from moodline.learning.losses import set_loss
from moodline.learning.network import FUSIONS, Network, Parts
from moodline.scoring.cues import CUES
from moodline.scoring.exchanges import Exchanges
from moodline.scoring.folder import Shape
from moodline.scoring.outputs import OUTPUTS, SENTIMENT
from moodline.transcripts import Record

SHAPE = Shape(encoder_width=8, width=6, hidden=4)
AGENTS = torch.tensor([[0.0, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1]])
AGE = torch.arange(12) - torch.arange(12)[:, None]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize(("later", "seen"), [(0, 8), (2, 10)])
def test_a_turn_is_trained_on_all_of_its_past_and_only_the_future_it_is_given(later, seen):
    messages = torch.randn(1, 12, SHAPE.width, requires_grad=True)
    Network(SHAPE).eval()(messages, torch.zeros(1, 12, CUES), AGENTS, torch.tensor([[0, 7, later]])).sum().backward()
    assert (messages.grad.abs().sum(-1)[0] > 0).tolist() == [True] * seen + [False] * (12 - seen)


@pytest.mark.parametrize(
    ("parts", "first_seen", "unused"),
    [
        (Parts(context=False), 3, ("forward_context.overall", "reader.attention")),
        (Parts(graph=False), 0, ("reader.interaction",)),
        *((Parts(fusion=fusion), 0, ()) for fusion in FUSIONS),
    ],
)
def test_a_part_that_is_switched_off_has_no_say(parts, first_seen, unused):
    messages, network = torch.randn(1, 12, SHAPE.width, requires_grad=True), Network(SHAPE, parts).eval()
    network(messages, torch.zeros(1, 12, CUES), AGENTS, torch.tensor([[0, 11, 0]])).sum().backward()
    assert messages.grad.abs().sum(-1)[0].nonzero().flatten().tolist() == list(range(first_seen, 12))
    moved = [name for name, weight in network.named_parameters() if weight.grad is not None and weight.grad.any()]
    for block in "forward_context.overall", "reader.attention", "reader.interaction":
        assert any(name.startswith(block) for name in moved) == (block not in unused)


def test_an_untrained_context_still_remembers_a_turn_forty_turns_later():
    shape, messages = Shape(8), torch.randn(1, 41, 128, requires_grad=True)
    inputs = messages, torch.zeros(1, 41, CUES), torch.zeros(1, 41), torch.zeros(3, 1, shape.hidden)
    ForwardContext(shape).eval()(*inputs)[1].sum().backward()
    reach = messages.grad.norm(dim=-1)[0]
    assert reach[0] > reach[-1] / 100


def test_each_speakers_gru_steps_on_that_speakers_turns_alone():
    grus, turns = SpeakerGRUs(SHAPE), torch.randn(1, 12, SHAPE.width)
    states, last = grus(turns, AGENTS, torch.zeros(2, 1, SHAPE.hidden))
    for speaker, gru in enumerate([grus.customer, grus.agent]):
        own = AGENTS[0] == speaker
        expected, final = gru(turns[:, own])
        torch.testing.assert_close(states[:, own], expected)
        torch.testing.assert_close(last[speaker], final[0])


def test_the_graph_has_eight_relations():
    assert relations(AGENTS, AGE)[0][AGE != 0].unique().tolist() == list(range(8))


def test_two_convolutions_with_a_window_of_four_reach_eight_turns():
    g = torch.randn(1, 12, 64, requires_grad=True)
    AffectiveInteraction(Shape(8, hidden=32))(g, AGENTS, AGENTS >= 0, AGE)[0, 0].sum().backward()
    assert (g.grad.abs().sum(-1)[0] > 0).tolist() == [True] * 9 + [False] * 3


def test_with_unit_weights_the_first_convolution_is_rgcn():
    ours, theirs, nodes = RelationalConvolution(5, 3), RGCNConv(5, 3, RELATIONS), torch.randn(1, 12, 5)
    theirs.weight.data = ours.neighbours.weight.T.reshape(RELATIONS, 5, 3)
    theirs.root.data, theirs.bias.data = ours.root.weight.T, ours.root.bias
    types = relations(AGENTS, AGE).masked_fill((AGE == 0) | (AGE.abs() > 4), -1)
    target, source = (types[0] >= 0).nonzero().T
    expected = theirs(nodes[0], torch.stack([source, target]), types[0, target, source].long())
    torch.testing.assert_close(ours(nodes, torch.ones(1, 12, 12), torch.ones(1, 12, 1), types)[0], expected)


def test_a_label_set_costs_minus_the_log_of_its_summed_probability():
    logits = torch.tensor([[0.1, 0.2, 0.7]] * 2).log()
    members = torch.tensor([[1, 1, 0], [math.nan] * 3])
    assert set_loss(logits, members).tolist() == pytest.approx([-math.log(0.3), 0])


def test_calibration_undoes_overconfidence():
    heads, true = torch.nn.Linear(1, OUTPUTS), torch.randn(4000, OUTPUTS)
    labels, before = torch.full_like(true, math.nan), heads.weight.detach().clone()
    labels[:, SENTIMENT] = torch.eye(5)[torch.multinomial(true[:, SENTIMENT].softmax(-1), 1)[:, 0]]
    calibrate(heads, 3 * true, labels)
    assert (heads.weight / before)[:, 0].tolist() == pytest.approx([1 / 3] * 5 + [1] * 12, abs=0.03)


def test_turns_merge_into_exchanges_and_may_carry_more_features():
    exchanges = Exchanges.empty(2)
    for is_agent, value in (False, 1), (True, 2), (False, 3), (False, 5):
        exchanges = exchanges.after(is_agent, np.array([value, 10], np.float32))
    assert exchanges.sums[:2].tolist() == [[[8, 20, 2], [2, 10, 1]], [[1, 10, 1], [0, 0, 0]]]


def test_risk_looks_three_customer_turns_ahead_and_not_past_the_end():
    levels = ["neutral"] * 4 + ["negative", ["negative", "neutral"], "neutral"]
    turns = [{"speaker": "customer", "text": "x", "sentiment": level} for level in levels]
    chats = to_examples(Record.of({"turns": turns}, "test"))
    assert moments(chats, [torch.zeros(7, OUTPUTS)]).risk.tolist() == [0, 1, 1, 1, 0, 0]
