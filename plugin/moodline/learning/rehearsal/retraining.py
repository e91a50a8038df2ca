"""From a model and corrections to a candidate and the gate's verdict on it."""

from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from moodline.errors import MoodlineError
from moodline.learning.encoders import FrozenEncoder
from moodline.learning.examples import sentences_of
from moodline.learning.network import Network
from moodline.learning.rehearsal import gate
from moodline.learning.rehearsal.cache import encode_cached
from moodline.learning.rehearsal.corpus import Corpus
from moodline.learning.rehearsal.doubts import doubts
from moodline.learning.rehearsal.lessons import Lesson, held_out, require_enough
from moodline.learning.rehearsal.lineage import Lineage
from moodline.learning.rehearsal.polarity import agrees
from moodline.learning.rehearsal.regression import figures, undisputed
from moodline.learning.rehearsal.samples import to_example
from moodline.learning.rehearsal.sweep import CPU, Sweep
from moodline.learning.rehearsal.verdict import Check, Verdict
from moodline.scoring.parallel import cores


def _silent(phase: str) -> None:
    pass


def rehearse(
    base: Path,
    output: Path,
    name: str,
    new: Sequence[Lesson],
    earlier: Sequence[Lesson],
    *,
    ratio: int = 3,
    seed: int = 0,
    cache: Path | None = None,
    threads: int | None = None,
    progress: Callable[[str], None] = _silent,
) -> Verdict:
    """Teach a copy of the model in `base` the `new` lessons, write it to `output` as `name`, and judge it.

    The candidate is written whatever the verdict. `cache` is a folder for encodings of the project's own corpus.
    `progress` hears each phase begin: encoding, testing, training, checking, writing.
    """
    require_enough([lesson.conversation for lesson in new])
    if ratio < 0:
        raise MoodlineError(f"The ratio of old samples to new corrections is {ratio}. Use 0 or more; 3 is usual.")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise MoodlineError(f"{output} already exists. Choose another folder for the candidate, or remove it.")
    lineage = Lineage.read(base)
    with one_thread():
        progress("encoding")
        rehearsal = Rehearsal.open(lineage, cache=cache, threads=threads)
        candidate, verdict = rehearsal.attempt(lineage, new, earlier, ratio=ratio, seed=seed, progress=progress)
        progress("writing")
        lineage.write(candidate, name, output)
    return verdict


@contextmanager
def one_thread() -> Iterator[None]:
    """The network's steps are too small to share, and torch's idle threads would spin on the cores that serve."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@dataclass(frozen=True, slots=True)
class Rehearsal:
    """The corpus and the encodings, which every version on one encoder can share."""

    encoder: FrozenEncoder
    corpus: Corpus

    @classmethod
    def open(cls, lineage: Lineage, *, cache: Path | None = None, threads: int | None = None) -> "Rehearsal":
        encoder = FrozenEncoder(lineage.folder, set(), CPU, threads or cores())
        corpus = Corpus.read()
        if cache:
            encode_cached(encoder, lineage.manifest.encoder_sha256, sentences_of(corpus.regression), cache)
        encoder.add(sentences_of(corpus.regression))
        return cls(encoder, corpus)

    def attempt(
        self,
        lineage: Lineage,
        new: Sequence[Lesson],
        earlier: Sequence[Lesson],
        *,
        ratio: int,
        seed: int,
        progress: Callable[[str], None] = _silent,
    ) -> tuple[Network, Verdict]:
        """A trial network, which is thrown away, faces the held-out lessons. The candidate learns them all."""
        sweep = Sweep.draw(lineage, self.encoder, self.corpus, new, earlier, ratio=ratio, seed=seed)
        examples, held = [to_example(lesson) for lesson in new], held_out(new, seed)
        progress("testing")
        doubt = doubts(lineage.previous, self.encoder, examples)
        tested = [example for example, is_held in zip(examples, held, strict=True) if is_held]
        before, after = (
            agrees(network, self.encoder, tested) for network in (lineage.previous, sweep.fit(without=held))
        )
        progress("training")
        candidate = sweep.fit()
        progress("checking")
        slips = self.regress(lineage, candidate, sweep.disputed)
        checks = (gate.noise_check(doubt), gate.held_out_check(before, after), *slips)
        return candidate, Verdict(
            accepted=all(check.passed for check in checks),
            checks=checks,
            reason=gate.reason(checks),
            learned=int(agrees(candidate, self.encoder, examples).sum()),
            doubted=tuple(int(place) for place in np.argsort(-doubt) if doubt[place] > 0.5),
        )

    def regress(self, lineage: Lineage, candidate: Network, disputed: Set[str] = frozenset()) -> Iterator[Check]:
        examples, networks = undisputed(self.corpus.regression, disputed), (lineage.origin, lineage.previous, candidate)
        found = {
            network: figures(network, self.encoder, examples, lineage.manifest.outputs) for network in set(networks)
        }
        return gate.regression_checks(*(found[network] for network in networks))
