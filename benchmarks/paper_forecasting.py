"""Experiments E1 to E6 of the forecasting paper on IEMOCAP's text, beside "the last emotion lasts"."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import torch

from experiments import LIVE, SEEDS, Bench, options, print_table, spread
from moodline.learning.examples import Example
from moodline.learning.forecaster import PROSPECT, Forecaster
from moodline.learning.forecasting import FOLDS, Moments, fit_forecaster
from moodline.learning.network import activate
from moodline.mood import EMOTIONS
from moodline.scoring.exchanges import AHEAD
from moodline.scoring.outputs import DIMENSION, EMOTION
from paper_context import BOTH, RECIPES
from research import SIX, Corpus, iemocap

PAIRS = {"excited": "happy", "frustrated": "angry"}
FOUR = np.array([[PAIRS.get(name, name) == kept for kept in EMOTIONS if kept not in PAIRS] for name in EMOTIONS], float)


class Experiment(NamedTuple):
    """`window` counts the exchanges before the current one."""

    window: int
    dimensions: bool = True
    emotions: int = 6

    @property
    def members(self) -> np.ndarray:
        return FOUR if self.emotions == 4 else SIX.members


EXPERIMENTS = {
    **{f"E{window + 1}": Experiment(window) for window in range(4)},
    "E5": Experiment(3, dimensions=False),
    "E6": Experiment(3, emotions=4),
}


class Dialogue(NamedTuple):
    """[exchange, speaker, OUTPUTS] each. A speaker's run of utterances goes by its last, as in the product."""

    labels: np.ndarray
    said: np.ndarray


def dialogues(examples: Sequence[Example], logits: np.ndarray) -> list[Dialogue]:
    """An exchange is a run by each speaker. As in the paper, only utterances of the six classes make runs."""
    moods, agents = activate(torch.from_numpy(logits)).numpy(), np.concatenate([e.agents for e in examples])
    labels, groups = np.concatenate([e.targets for e in examples]), [e.group for e in examples for _ in e.agents]
    found = []
    for _, turns in groupby(np.flatnonzero(SIX.truth(examples) >= 0), groups.__getitem__):
        ends = [max(run) for _, run in groupby(turns, agents.__getitem__)]
        if exchanges := list(pairwise(ends))[::2]:
            found.append(Dialogue(labels[exchanges, :], moods[exchanges, :]))
    return found


def unseen(bench: Bench, corpus: Corpus, seed: int) -> list[Dialogue]:
    """The training dialogues, each session read by a network that was trained on the other three."""
    found = []
    for session in sorted({example.group[:5] for example in corpus.train}):
        held, rest = ([e for e in corpus.train if e.group.startswith(session) == side] for side in (True, False))
        run = bench.run(replace(corpus, train=rest, test=held), RECIPES[corpus.name], BOTH, seed, corpus.test)
        found += dialogues(held, run[LIVE])
    return found


def moments(given: Sequence[Dialogue], experiment: Experiment, true_past: bool) -> Moments:
    """A row for each exchange: the window's moods, and the labels of that exchange and of the next three."""
    width, window = DIMENSION.stop if experiment.dimensions else PROSPECT, experiment.window
    sums, prospects, folds = [], [], []
    for number, (labels, said) in enumerate(given):
        labels = labels.copy()
        labels[..., EMOTION] = labels[..., EMOTION] @ experiment.members @ experiment.members.T
        past = np.nan_to_num(labels[..., :width]) * true_past
        features = np.concatenate([past, said[..., :width], np.ones((len(said), 2, 1))], -1)
        features = np.pad(features, [(window, 0), (0, 0), (0, 0)])
        coming = np.pad(labels[..., :PROSPECT], [(0, AHEAD), (0, 0), (0, 0)], constant_values=np.nan)
        for now in range(len(labels)):
            rows = features[now : now + window + 1][::-1].copy()
            rows[0, :, :width] = 0  # the current exchange's labels are what is asked for
            sums.append(rows)
            prospects.append(coming[now : now + AHEAD + 1].swapaxes(0, 1))
            folds.append(number % FOLDS)
    blank = np.zeros(len(sums))
    columns = sums, prospects, blank * np.nan, blank, blank + 1, folds
    return Moments(*(torch.from_numpy(np.array(column, np.float32)) for column in columns))


def forecast(train: Sequence[Dialogue], test: Sequence[Dialogue], experiment: Experiment, true_past: bool, seed: int):
    """The emotions' probabilities [test exchange, speaker, horizon, emotion]."""
    torch.manual_seed(seed)
    forecaster = Forecaster(0)
    fit_forecaster(forecaster, moments(train, experiment, true_past))
    return {"shares": forecaster.stack(moments(test, experiment, true_past).sums)[0][..., EMOTION].numpy().copy()}


def accuracies(shares: np.ndarray, test: Sequence[Dialogue], experiment: Experiment) -> np.ndarray:
    """For the current exchange and the mean over the next three. Exchanges past a dialogue's end are left out."""
    truth = moments(test, experiment, False).prospects[..., EMOTION].numpy() @ experiment.members
    right = np.where(np.isnan(truth[..., 0]), np.nan, truth.argmax(-1) == (shares @ experiment.members).argmax(-1))
    by_horizon = 100 * np.nanmean(right, (0, 1))
    return np.array([by_horizon[0], by_horizon[1:].mean()])


def lasting(test: Sequence[Dialogue], true_past: bool) -> np.ndarray:
    """Each speaker's last known emotion: the label of the exchange before, or else the current prediction."""
    last = [np.concatenate([said[:1], labels[:-1]]) if true_past else said for labels, said in test]
    return np.concatenate(last)[:, :, None, EMOTION]


def main() -> None:
    given = options(__doc__).parse_args()
    bench, corpus = Bench(given.work), iemocap(given.data)
    recipe = RECIPES[corpus.name]
    tests = [dialogues(corpus.test, bench.run(corpus, recipe, BOTH, seed)[LIVE]) for seed in SEEDS]
    trains = [unseen(bench, corpus, seed) for seed in SEEDS]
    counts = (sum(len(dialogue.said) for dialogue in side[0]) for side in (trains, tests))
    print("{:,} training and {} test exchanges.\n".format(*counts))

    def measure(experiment: Experiment, true_past: bool, seed: int) -> np.ndarray:
        """[the stack and the last emotion, current and future]."""
        key = experiment, true_past, seed
        run = bench.kept("forecast", (recipe, key), lambda: forecast(trains[seed], tests[seed], *key))
        return np.array(
            [accuracies(s, tests[seed], experiment) for s in (run["shares"], lasting(tests[seed], true_past))]
        )

    for title, true_past in ("true past labels", True), ("live", False):
        rows = []
        for name, experiment in EXPERIMENTS.items():
            stack, lasts = np.stack([measure(experiment, true_past, seed) for seed in SEEDS], -1)
            pairs = zip(stack, lasts, strict=True)
            rows.append(
                [name, *(cell for a, b in pairs for cell in (spread(a), f"{b.mean():.1f}", spread(a - b, "+")))]
            )
        print_table([title, "current", "it lasts", "margin", "future", "it lasts", "margin"], rows)


if __name__ == "__main__":
    main()
