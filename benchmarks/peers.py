"""What builders use today, and a stopwatch."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
# A child's peak memory starts at its parent's size, so a small process stands between.
_WATCH = """import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def command_cost(*arguments: object, cwd: Path | None = None) -> Cost:
    """What a `moodline` command takes, start included."""
    command = [sys.executable, "-c", _WATCH, Path(sys.executable).with_name("moodline"), *map(str, arguments)]
    return Cost(*map(float, subprocess.check_output(command, cwd=cwd).split()))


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
