"""Write the torch modules as ONNX."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from moodline.learning.encoders import PretrainedEncoder
from moodline.learning.network import Network, WindowReader, activate
from moodline.scoring.cues import CUES
from moodline.scoring.exchanges import Exchanges
from moodline.scoring.folder import ENCODER, TOKENIZER, WEIGHTS, Manifest, graph_file
from moodline.scoring.outputs import OUTPUTS


class _Int8Table(nn.Module):
    """A word table with a scale for each row. onnxruntime's own quantiser would use one scale for all."""

    scales: Tensor
    rows: Tensor

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.register_buffer("scales", weight.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127)
        self.register_buffer("rows", (weight / self.scales).round().to(torch.int8))

    def forward(self, ids: Tensor) -> Tensor:
        return self.rows[ids].float() * self.scales[ids]


class _TokenStates(nn.Module):
    def __init__(self, encoder: PretrainedEncoder) -> None:
        super().__init__()
        self.model = copy.deepcopy(encoder.model).cpu()
        self.model.set_attn_implementation("eager")
        self.model.set_input_embeddings(_Int8Table(self.model.get_input_embeddings().weight.detach()))

    def forward(self, ids: Tensor) -> Tensor:
        states: Tensor = self.model(input_ids=ids).last_hidden_state
        return states


class _Outputs(nn.Module):
    def __init__(self, reader: WindowReader) -> None:
        super().__init__()
        self.reader = reader

    def forward(self, rows: Tensor, focus: Tensor) -> Tensor:
        return activate(self.reader(rows, focus))


def _export(module: nn.Module, inputs: dict[str, Tensor], path: Path, any_length: Sequence[str] = ()) -> None:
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


def export_encoder(encoder: PretrainedEncoder, folder: Path) -> None:
    (folder / ENCODER).parent.mkdir(exist_ok=True)
    encoder.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    ids = torch.tensor([encoder.tokenizer.encode("an example to trace").ids])
    with tempfile.TemporaryDirectory() as scratch:
        unquantised = Path(scratch, "encoder.onnx")
        _export(_TokenStates(encoder), {"ids": ids}, unquantised, ["ids"])
        logging.disable(logging.WARNING)  # its advice to pre-process is for static quantisation
        try:
            # With all eight bits, the products overflow on processors without VNNI.
            quantize_dynamic(unquantised, folder / ENCODER, ["MatMul"], per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)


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
    window = {"rows": torch.zeros(1, 3, sum(network.reader.parts)), "focus": torch.zeros(1, dtype=torch.long)}
    words, sentences = torch.zeros(1, 3, shape.encoder_width), torch.zeros(1, 3, shape.width)
    _export(network.words, {"words": words}, folder / graph_file("words"), ["words"])
    _export(network.sentences, {"sentences": sentences}, folder / graph_file("sentences"), ["sentences"])
    _export(network.forward_context, turn, folder / graph_file("memory"))
    _export(_Outputs(network.reader), window, folder / graph_file("context"), ["rows"])
    if forecast:
        sums = torch.from_numpy(Exchanges.empty(OUTPUTS).sums)[None]
        _export(network.forecaster, {"sums": sums}, folder / graph_file("forecast"))


def load_network(folder: Path) -> Network:
    network = Network(Manifest.read(folder).shape)
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network.eval()
