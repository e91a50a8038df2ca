"""Write the encoder as int8 ONNX."""

import copy
import logging
import tempfile
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.onnx_model_bert import BertOnnxModel
from torch import Tensor, nn
from transformers import AttentionInterface

from moodline.learning.encoders import PretrainedEncoder
from moodline.learning.export import export_graph
from moodline.scoring.folder import ENCODER, TOKENIZER

# In these, every token attends to every other, so onnxruntime's fused attention gives the same answers sooner.
_PLAIN_ATTENTION = {"bert", "distilbert", "ernie", "roberta", "xlm-roberta"}


def _unmasked(
    _: nn.Module, query: Tensor, key: Tensor, value: Tensor, *mask: Any, scaling: float, **options: Any
) -> tuple[Tensor, Tensor]:
    """Attention for one unpadded sentence, spelled the way that onnxruntime recognises."""
    weights = (query @ key.transpose(2, 3) / (1 / scaling)).softmax(-1)
    return (weights @ value).transpose(1, 2).contiguous(), weights


AttentionInterface.register("moodline_unmasked", _unmasked)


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
    def __init__(self, encoder: PretrainedEncoder, attention: str) -> None:
        super().__init__()
        self.model = copy.deepcopy(encoder.model).cpu()
        self.model.set_attn_implementation(attention)
        self.model.set_input_embeddings(_Int8Table(self.model.get_input_embeddings().weight.detach()))

    def forward(self, ids: Tensor) -> Tensor:
        states: Tensor = self.model(input_ids=ids).last_hidden_state
        return states


def _fuse(path: Path, heads: int, width: int) -> None:
    graph = BertOnnxModel(onnx.load(path), heads, width)
    # transformers reshapes into "-1 heads", from which the fusion cannot work their number out.
    graph.attention_fusion.get_num_heads_and_hidden_size = lambda _: (heads, width)
    graph.optimize(FusionOptions("bert"))
    graph.save_model_to_file(str(path))


def export_encoder(encoder: PretrainedEncoder, folder: Path) -> None:
    (folder / ENCODER).parent.mkdir(exist_ok=True)
    encoder.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    ids, config = torch.tensor([encoder.tokenizer.encode("an example to trace").ids]), encoder.model.config
    plain = config.model_type in _PLAIN_ATTENTION
    with tempfile.TemporaryDirectory() as scratch:
        unquantised = Path(scratch, "encoder.onnx")
        export_graph(
            _TokenStates(encoder, "moodline_unmasked" if plain else "eager"), {"ids": ids}, unquantised, ["ids"]
        )
        logging.disable(logging.WARNING)  # onnxruntime's advice here is for static quantisation
        try:
            if plain:
                _fuse(unquantised, config.num_attention_heads, encoder.width)
            quantize_dynamic(
                unquantised,
                folder / ENCODER,
                ["MatMul", "Attention"],
                per_channel=True,
                reduce_range=True,  # with all eight bits, the products overflow on processors without VNNI
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
        finally:
            logging.disable(logging.NOTSET)
