"""Train the product's network with the product's trainer on cached encodings, and keep what each run predicts."""

import argparse
import copy
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from moodline.learning.batches import Encode, predict
from moodline.learning.encoders import Encodings, PretrainedEncoder
from moodline.learning.examples import Example, sentences_of
from moodline.learning.network import WHOLE, Network, Parts
from moodline.learning.settings import Settings
from moodline.learning.stages import Stages
from moodline.metrics import confusion, f1_scores
from moodline.scoring.folder import Shape
from research import Classes, Corpus, hold_out

SEEDS = (0, 1, 2)
CPU = torch.device("cpu")
LIVE, HINDSIGHT = WAYS = "live", "hindsight"
_PIECE, _CUTS = 48, 4


@dataclass(frozen=True)
class Recipe:
    """The encoder is frozen and cut after `layers`, since a masked language model's last layers serve only its task."""

    encoder: str
    layers: int
    epochs: int
    rate: float = 3e-3
    batch_size: int = 128


@dataclass(frozen=True)
class Variant:
    """One that is `alone` sees no other turn."""

    parts: Parts = WHOLE
    graph_window: int = Shape(0).graph_window
    alone: bool = False

    def network(self, encoder_width: int) -> Network:
        shape = Shape(encoder_width, graph_window=self.graph_window)
        return Network(replace(shape, past=0, future=0) if self.alone else shape, self.parts)


def options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    parser.add_argument("--work", type=Path, default=Path("build/papers"), help="where encodings and runs are kept")
    return parser


def figures(classes: Classes, examples: Sequence[Example], predicted: np.ndarray) -> tuple[float, float]:
    """Macro-F1 and weighted F1, in percent, over the turns that have a class."""
    truth = classes.truth(examples)
    matrix = confusion(truth[truth >= 0], predicted[truth >= 0], classes.members.shape[1])
    scores = f1_scores(matrix)
    return 100 * np.nanmean(scores), 100 * np.nansum(scores * matrix.sum(1)) / matrix.sum()


def spread(values: Iterable[float], sign: str = "") -> str:
    """The mean and the standard deviation."""
    values = list(values)
    return f"{np.mean(values):{sign}.1f} ± {np.std(values, ddof=1):.1f}".replace("-", "−")


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in header, ["---"] * len(header), *rows:
        print(f"| {' | '.join(row)} |")
    print()


class Bench:
    """Results are kept under their settings, so a stopped command goes on, and commands share their runs."""

    def __init__(self, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self._work = work
        self._encodings = lru_cache(1)(self._read_encodings)
        torch.set_num_threads(1)  # the layers are too small to share out
        torch.set_flush_denormal(True)

    def kept(self, name: str, key: object, make: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
        path = self._work / f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.safetensors"
        if not path.exists():
            print(f"Making {path.name}", file=sys.stderr, flush=True)
            partial = path.with_suffix(f".{os.getpid()}")
            save_file(make(), partial)
            partial.replace(path)
        return load_file(path)

    def encodings(self, recipe: Recipe, examples: Sequence[Example]) -> Encodings:
        return self._encodings(recipe.encoder, recipe.layers, tuple(sorted(sentences_of(examples))))

    def run(self, corpus: Corpus, recipe: Recipe, variant: Variant, seed: int, encoded: Sequence[Example] = ()) -> dict:
        """The test turns' logits, live and in hindsight. `encoded` names more examples, to share their encodings."""
        key = recipe, variant, seed, [example.group for example in corpus.test]
        everything = [*corpus.train, *corpus.test, *encoded]
        name = corpus.name.lower().split()[0]
        return self.kept(name, key, lambda: _train(corpus, recipe, variant, seed, self.encodings(recipe, everything)))

    def _read_encodings(self, encoder: str, layers: int, sentences: tuple[str, ...]) -> Encodings:
        kept = self.kept("encodings", (encoder, layers, sentences), lambda: _encode(encoder, layers, sentences))
        return Encodings(dict(zip(sentences, np.split(kept["states"], kept["ends"][:-1]), strict=True)), CPU)


@torch.no_grad()
def _encode(name: str, layers: int, sentences: Sequence[str]) -> dict[str, np.ndarray]:
    encoder, found = PretrainedEncoder(name).eval(), {}
    encoder.model.encoder.layer = encoder.model.encoder.layer[:layers]
    encoder.to(torch.bfloat16)
    ordered = sorted(sentences, key=lambda sentence: len(encoder.tokenizer.encode(sentence).ids))
    for start in range(0, len(ordered), 48):
        batch = ordered[start : start + 48]
        found.update((text, own[there].half()) for text, own, there in zip(batch, *encoder(batch), strict=True))
    states = [found[sentence] for sentence in sentences]
    return {"states": torch.cat(states).numpy(), "ends": np.cumsum([len(own) for own in states])}


def _standardised(encodings: Encodings, train: Sequence[Example]) -> Encode:
    """A few of a raw encoder's dimensions are a hundred times the others."""
    sample = np.concatenate([encodings.states[sentence] for sentence in sorted(sentences_of(train))[::8]])
    deviation, mean = torch.std_mean(torch.from_numpy(sample).float(), 0)

    def encode(sentences: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        states, present = encodings(sentences)
        return states.sub_(mean).div_(deviation + 1e-3), present

    return encode


def _pieces(example: Example) -> list[Example]:
    """A long conversation cut in several ways, so that a step sees more conversations than one or two."""
    length = len(example.agents)
    if length <= _PIECE:
        return [example]
    starts = range(_PIECE // _CUTS - _PIECE, length, _PIECE // _CUTS)
    return [
        replace(
            example,
            **{name: getattr(example, name)[part] for name in ("sentences", "cues", "agents", "targets", "voices")},
            weight=example.weight / _CUTS,
        )
        for part in (slice(max(start, 0), start + _PIECE) for start in starts)
    ]


def _train(corpus: Corpus, recipe: Recipe, variant: Variant, seed: int, encodings: Encodings) -> dict[str, np.ndarray]:
    """The tuning is the same for every variant: of its later epochs, keep the best on a tenth of the training set."""
    validation, train = hold_out(corpus.train, 0.1, seed)
    if corpus.peers:
        train = [replace(e, agents=agents, weight=0.5) for e in train for agents in (e.agents, 1 - e.agents)]
    train = [piece for example in train for piece in _pieces(example)]
    torch.manual_seed(seed)
    network = variant.network(next(iter(encodings.states.values())).shape[1])
    encode, tried = _standardised(encodings, train), []

    def logits(examples: Sequence[Example], way: str) -> np.ndarray:
        return torch.cat(predict(network, encode, examples, hindsight=way == HINDSIGHT)).numpy()

    def watch(done: int) -> None:
        if done in epoch_ends:
            said = [corpus.classes.predicted(logits(validation, way)) for way in WAYS]
            merit = np.mean([figures(corpus.classes, validation, classes) for classes in said])
            tried.append((merit, done, copy.deepcopy(network.state_dict())))

    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(transcripts=(), output=Path(scratch), batch_size=recipe.batch_size, seed=seed)
        stages = Stages(settings, Path(scratch), CPU, corpus.classes.loss)
        groups = stages.plan(train, recipe.epochs, "papers")
        epoch_ends = {len(groups) * epoch // recipe.epochs for epoch in range(recipe.epochs // 2, recipe.epochs + 1)}
        stages.settle(encode, network, groups, recipe.rate, watch)
    network.load_state_dict(max(tried)[-1])
    return {way: logits(corpus.test, way) for way in WAYS}
