"""Why context helps on one corpus and not on another: how much a speaker's last label says about their next."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import cohen_kappa_score

from experiments import LIVE, SEEDS, Bench, figures, options, print_table, spread
from moodline.learning.examples import Example
from moodline.metrics import confusion
from paper_context import ALONE, CORPORA, RECIPES
from research import Classes, Corpus


def successions(classes: Classes, examples: Sequence[Example]) -> np.ndarray:
    """The places [2, pairs] of each labelled turn and of its speaker's next one."""
    speakers = [(number, agent) for number, example in enumerate(examples) for agent in example.agents]
    latest, pairs = {}, []
    for place in np.flatnonzero(classes.truth(examples) >= 0):
        if speakers[place] in latest:
            pairs.append((latest[speakers[place]], place))
        latest[speakers[place]] = place
    return np.transpose(pairs)


def row(bench: Bench, corpus: Corpus) -> list[str]:
    """The encoder's lone guesses are reweighted by how often each class followed each other in training."""
    classes, count = corpus.classes, corpus.classes.members.shape[1]
    known = classes.truth(corpus.train)[successions(classes, corpus.train)]
    counts = confusion(*known, count) + 1
    lift = counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0))
    last, following = successions(classes, corpus.test)

    def gain(shares: np.ndarray, told: np.ndarray) -> float:
        weighted = shares.copy()
        weighted[following] *= told[last] @ lift
        after, before = (figures(classes, corpus.test, own.argmax(1))[0] for own in (weighted, shares))
        return after - before

    alone = [classes.shares(bench.run(corpus, RECIPES[corpus.name], ALONE, seed)[LIVE]) for seed in SEEDS]
    labels = np.eye(count)[classes.truth(corpus.test)]
    gains = [gain(shares, labels) for shares in alone], [gain(shares, shares) for shares in alone]
    return [corpus.name, f"{cohen_kappa_score(*known):.2f}", *(spread(own, "+") for own in gains)]


def main() -> None:
    given = options(__doc__).parse_args()
    bench = Bench(given.work)
    header = ["", "kappa with the last label", "gain from that label", "gain from the encoder's guess at it"]
    print_table(header, [row(bench, read(given.data)) for read in CORPORA.values()])


if __name__ == "__main__":
    main()
