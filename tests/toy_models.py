"""An encoder that is small enough to train in seconds."""

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from conftest import corpus

SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}


def tiny_encoder(folder, architecture="bert", **options):
    tokenizer = Tokenizer(models.WordLevel(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    texts = (turn["text"].lower() for record in corpus("en-shops") for turn in record["turns"])
    tokenizer.train_from_iterator(texts, trainers.WordLevelTrainer(special_tokens=["[CLS]", "[PAD]", "[UNK]"]))
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 0)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=tokenizer.get_vocab_size(), pad_token_id=1, **SIZES, **options
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)
