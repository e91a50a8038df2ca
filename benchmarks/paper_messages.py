"""Lone messages in four folds: the network beside TF-IDF naive Bayes and lexicons."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB

import peers
from experiments import LIVE, SEEDS, Bench, Recipe, Variant, options, print_table, spread
from moodline.learning.examples import Example
from moodline.metrics import confusion, f1_scores, macro_f1
from moodline.mood import POLARITIES
from research import THREE, Corpus, message_folds

FOLDS = 4
RECIPES = {
    "en": Recipe("FacebookAI/roberta-large", 17, epochs=4),
    "it": Recipe("FacebookAI/xlm-roberta-base", 8, epochs=4),
}
WORD = r"\w+|[^\w\s]"


def texts(messages: Sequence[Example]) -> list[str]:
    return [" ".join(message.sentences[0]) for message in messages]


def naive_bayes(fold: Corpus) -> np.ndarray:
    """Words and pairs of words. The smoothing and the prior are searched on the training part."""
    words = TfidfVectorizer(token_pattern=WORD, ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    grid = {"alpha": [0.01, 0.03, 0.1, 0.3, 1], "fit_prior": [True, False]}
    search = GridSearchCV(MultinomialNB(), grid, scoring="f1_macro")
    search.fit(words.fit_transform(texts(fold.train)), THREE.truth(fold.train))
    return search.predict(words.transform(texts(fold.test)))


def thresholded(fold: Corpus, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Scores to polarities, at the two thresholds that suit the training part best."""
    truth, candidates = THREE.truth(fold.train), np.unique(np.quantile(train, np.linspace(0, 1, 51)))
    return np.digitize(
        test, max(combinations(candidates, 2), key=lambda cut: macro_f1(truth, np.digitize(train, cut), 3))
    )


def vader(fold: Corpus) -> np.ndarray:
    score = peers.vader()
    return thresholded(fold, *(np.array([score(text) for text in texts(side)]) for side in (fold.train, fold.test)))


def learnt_lexicon(fold: Corpus) -> np.ndarray:
    """A word scores the log of how much commoner it is in positive messages than in negative ones."""
    words = CountVectorizer(token_pattern=WORD, min_df=5, binary=True)
    train, truth = words.fit_transform(texts(fold.train)), THREE.truth(fold.train)
    negative, _, positive = MultinomialNB().fit(train, truth).feature_log_prob_
    return thresholded(fold, train @ (positive - negative), words.transform(texts(fold.test)) @ (positive - negative))


def fold_figures(folds: Sequence[Corpus], said: Sequence[np.ndarray]) -> np.ndarray:
    """Each class's F1, accuracy and macro-F1, as the mean over the folds."""
    matrices = [confusion(THREE.truth(fold.test), own, 3) for fold, own in zip(folds, said, strict=True)]
    return 100 * np.mean([[*f1_scores(m), m.trace() / m.sum(), f1_scores(m).mean()] for m in matrices], 0)


def main() -> None:
    given = options(__doc__).parse_args()
    bench, rows = Bench(given.work), []
    for language, recipe in RECIPES.items():
        folds = message_folds(given.data, language, FOLDS)
        runs = [[THREE.predicted(bench.run(fold, recipe, Variant(), seed)[LIVE]) for fold in folds] for seed in SEEDS]
        title = f"{folds[0].name}, {sum(len(fold.test) for fold in folds):,} messages"
        rows.append([title, "the network", *map(spread, np.transpose([fold_figures(folds, run) for run in runs]))])
        others = {"naive Bayes": naive_bayes, "learnt lexicon": learnt_lexicon}
        for name, method in (others | {"VADER": vader} if language == "en" else others).items():
            rows.append(["", name, *(f"{value:.1f}" for value in fold_figures(folds, [method(f) for f in folds]))])
    print_table(["", "", *(f"F1 {name}" for name in POLARITIES), "accuracy", "macro-F1"], rows)


if __name__ == "__main__":
    main()
