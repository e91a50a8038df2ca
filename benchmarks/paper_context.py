"""What the context encoder and the graph add, on IEMOCAP, MELD and JDDC."""

import numpy as np

import research
from experiments import SEEDS, WAYS, Bench, Recipe, Variant, figures, options, print_table, spread
from moodline.learning.network import FUSIONS, Parts
from moodline.learning.settings import DEFAULT_ENCODER

CORPORA = {"iemocap": research.iemocap, "meld": research.meld, "jddc": research.jddc}
RECIPES = {
    "IEMOCAP": Recipe("sentence-transformers/all-mpnet-base-v2", 12, epochs=10),
    "MELD": Recipe("sentence-transformers/all-mpnet-base-v2", 12, epochs=5),
    "JDDC": Recipe(DEFAULT_ENCODER, 12, epochs=5),
}
ALONE, BOTH = Variant(Parts(context=False, graph=False), alone=True), Variant()
TABLES = {
    "parts": {
        "encoder alone": ALONE,
        "with the graph": Variant(Parts(context=False)),
        "with the context encoder": Variant(Parts(graph=False)),
        "with both": BOTH,
    },
    "windows": {f"window {window}": Variant(graph_window=window) for window in range(0, 9, 2)},
    "fusion": {fusion: Variant(Parts(fusion=fusion)) for fusion in FUSIONS},
}


def scores(bench: Bench, corpus: research.Corpus, variant: Variant) -> np.ndarray:
    """[way, macro-F1 and weighted F1, seed]."""
    runs = [bench.run(corpus, RECIPES[corpus.name], variant, seed) for seed in SEEDS]
    said = [[corpus.classes.predicted(run[way]) for run in runs] for way in WAYS]
    return np.array([[figures(corpus.classes, corpus.test, own) for own in way] for way in said]).swapaxes(1, 2)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--corpus", choices=CORPORA, nargs="+", default=list(CORPORA))
    given = parser.parse_args()
    bench, rows = Bench(given.work), []
    for corpus in (CORPORA[name](given.data) for name in given.corpus):
        for place, (title, variant) in enumerate(TABLES[given.table].items()):
            found = scores(bench, corpus, variant)
            rows.append(
                ["" if place else corpus.name, title, *map(spread, found.swapaxes(0, 1).reshape(-1, len(SEEDS)))]
            )
    print_table(["", "", *(f"{figure}, {way}" for figure in ("macro-F1", "weighted F1") for way in WAYS)], rows)


if __name__ == "__main__":
    main()
