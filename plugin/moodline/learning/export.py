"""Write the network as safetensors and ONNX."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from moodline.learning.forecaster import Forecaster, turn_features
from moodline.learning.network import Network, WindowReader, activate
from moodline.scoring.cues import CUES
from moodline.scoring.exchanges import Exchanges
from moodline.scoring.folder import ENCODER, WEIGHTS, Manifest, graph_file


class _Outputs(nn.Module):
    def __init__(self, reader: WindowReader) -> None:
        super().__init__()
        self.reader = reader

    def forward(self, rows: Tensor, focus: Tensor) -> Tensor:
        return activate(self.reader(rows, focus))


def export_graph(module: nn.Module, inputs: dict[str, Tensor], path: Path, any_length: Sequence[str] = ()) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer warns of every Python branch; the tests compare the answers
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            str(path),
            input_names=list(inputs),
            dynamic_axes={name: {1: "length"} for name in any_length},
            opset_version=17,
            dynamo=False,
        )


def export_network(network: Network, folder: Path, *, forecast: bool) -> None:
    network, shape = network.cpu().eval(), network.shape
    (folder / WEIGHTS).parent.mkdir(exist_ok=True)
    save_file({name: weight.clone() for name, weight in network.state_dict().items()}, folder / WEIGHTS)
    (folder / WEIGHTS).chmod((folder / ENCODER).stat().st_mode)  # safetensors writes it for its owner only
    turn = {
        "messages": torch.zeros(1, 1, shape.width),
        "cues": torch.zeros(1, 1, CUES),
        "agents": torch.zeros(1, 1),
        "memory": torch.zeros(3, 1, shape.hidden),
    }
    window = {"rows": torch.zeros(1, 3, sum(network.reader.columns)), "focus": torch.zeros(1, dtype=torch.long)}
    words, sentences = torch.zeros(1, 3, shape.encoder_width), torch.zeros(1, 3, shape.width)
    export_graph(network.words, {"words": words}, folder / graph_file("words"), ["words"])
    export_graph(network.sentences, {"sentences": sentences}, folder / graph_file("sentences"), ["sentences"])
    export_graph(network.forward_context, turn, folder / graph_file("memory"))
    export_graph(_Outputs(network.reader), window, folder / graph_file("context"), ["rows"])
    if forecast:
        sums = torch.from_numpy(Exchanges.empty(network.forecaster.turn_features).sums)[None]
        export_graph(network.forecaster, {"sums": sums}, folder / graph_file("forecast"))


def load_network(folder: Path) -> Network:
    network, weights = Network(Manifest.read(folder).shape), load_file(folder / WEIGHTS)
    features = turn_features(weights["forecaster.first.members.0.weight"].shape[1])
    if features != network.forecaster.turn_features:
        network.forecaster = Forecaster(features)
    network.load_state_dict(weights)
    return network.eval()
