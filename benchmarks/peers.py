"""What builders use today, and a stopwatch."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def milliseconds(call: Callable, *arguments) -> float:
    began = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - began)


def vader() -> Callable[[str], float]:
    """VADER's compound score, from -1 to 1. Its authors call a text neutral within 0.05 of zero."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyzer = SentimentIntensityAnalyzer()
    return lambda text: analyzer.polarity_scores(text)["compound"]


def pipeline():
    import transformers

    transformers.logging.disable_progress_bar()
    return transformers.pipeline("sentiment-analysis", model=SST2, device="cpu", truncation=True)


def int8_onnx(classifier) -> Callable[[str], np.ndarray]:
    """The pipeline's model at its fastest: exported, quantised and run without transformers."""
    import torch
    from onnxruntime.quantization import quantize_dynamic

    from moodline.scoring.folder import open_graph

    tokenizer = classifier.tokenizer.backend_tokenizer
    with tempfile.TemporaryDirectory() as scratch:
        exported, quantised = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        example = (torch.tensor([tokenizer.encode("an example").ids]),)
        axes = {"ids": {1: "length"}}
        torch.onnx.export(classifier.model, example, exported, input_names=["ids"], dynamic_axes=axes, dynamo=False)
        quantize_dynamic(exported, quantised, ["MatMul"])
        session = open_graph(quantised)
    return lambda text: session.run(None, {"ids": np.array([tokenizer.encode(text).ids[:512]])})[0]
