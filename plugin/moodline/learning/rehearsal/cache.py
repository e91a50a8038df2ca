"""Keep the regression set's encodings between runs. Old samples differ every run, and corrections are never kept."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from moodline.learning.encoders import FrozenEncoder


def encode_cached(encoder: FrozenEncoder, encoder_sha256: str, sentences: set[str], cache: Path) -> None:
    """Add the sentences to the encoder. A cache that is damaged or cannot be written costs only time."""
    ordered = sorted(sentences)
    key = hashlib.sha256(json.dumps([encoder_sha256, ordered]).encode()).hexdigest()[:16]
    path = cache / f"regression-{key}.safetensors"
    with suppress(Exception):  # safetensors' errors share no other base
        kept = load_file(path)
        encoder.states.update(dict(zip(ordered, np.split(kept["states"], kept["ends"][:-1]), strict=True)))
        return
    encoder.add(ordered)
    states = [encoder.states[sentence] for sentence in ordered]
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
        for stale in cache.glob("regression-*"):
            stale.unlink()
        partial = path.with_suffix(".partial")
        partial.write_bytes(save({"states": np.concatenate(states), "ends": np.cumsum([len(s) for s in states])}))
        partial.replace(path)
