"""Prune the encoder's word table to the supported languages, which is what lets the model fit in a wheel."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerFast

from moodline.scoring.text import normalize, sentences

COMMON_LATIN = 30_000
COMMON_HAN = 9_000
_LATIN = re.compile(r"▁?[ -@\[-~¡¿ßàáâãäçèéêëìíîïñòóôõöùúûüœ€£’“”…]*")
_HAN = re.compile(r"▁?[\u3000-\u303f\u4e00-\u9fff]+")


def prune(encoder: str, texts: Iterable[str], folder: Path) -> int:
    """Keep the pieces that the texts use, single characters, and the commonest others. Returns their number."""
    original = AutoTokenizer.from_pretrained(encoder)
    tokenizer = original.backend_tokenizer
    spec = json.loads(tokenizer.to_str())
    pieces = spec["model"]["vocab"]
    read = [sentence for text in texts for sentence in sentences(normalize(text))]
    kept = {index for encoding in tokenizer.encode_batch_fast(read) for index in encoding.ids}
    kept.update(range(4))  # <s>, <pad>, </s> and <unk> keep their numbers
    for script, common in (_LATIN, COMMON_LATIN), (_HAN, COMMON_HAN):
        found = [index for index, (piece, _) in enumerate(pieces) if script.fullmatch(piece)]
        kept.update(found[:common], (index for index in found if len(pieces[index][0]) == 1))
    order = sorted(kept)

    spec["model"]["vocab"] = [pieces[index] for index in order]
    spec["added_tokens"] = [token for token in spec["added_tokens"] if token["id"] < 4]
    pruned = Tokenizer.from_str(json.dumps(spec))
    PreTrainedTokenizerFast(tokenizer_object=pruned, pad_token="<pad>", unk_token="<unk>").save_pretrained(folder)
    model = AutoModel.from_pretrained(encoder)
    model.set_input_embeddings(torch.nn.Embedding.from_pretrained(model.get_input_embeddings().weight.detach()[order]))
    model.config.vocab_size = len(order)
    model.save_pretrained(folder)
    return len(order)
