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
from moodline.learning.forecasting import Moments, fit_forecaster
from moodline.learning.losses import set_loss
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
    session: int


def session_of(name: str) -> int:
    """A session has two actors of its own, and its dialogues have names such as Ses03F_impro06."""
    return int(name[3:5])


def dialogues(examples: Sequence[Example], logits: np.ndarray) -> list[Dialogue]:
    """An exchange is a run by each speaker. As in the paper, only utterances of the six classes make runs."""
    moods, agents = activate(torch.from_numpy(logits)).numpy(), np.concatenate([e.agents for e in examples])
    labels, groups = np.concatenate([e.targets for e in examples]), [e.group for e in examples for _ in e.agents]
    found = []
    for name, turns in groupby(np.flatnonzero(SIX.truth(examples) >= 0), groups.__getitem__):
        ends = [max(run) for _, run in groupby(turns, agents.__getitem__)]
        if exchanges := list(pairwise(ends))[::2]:
            found.append(Dialogue(labels[exchanges, :], moods[exchanges, :], session_of(name)))
    return found


def unseen(bench: Bench, corpus: Corpus, seed: int) -> list[Dialogue]:
    """The training dialogues, each session read by a network that was trained on the other three."""
    found = []
    for session in sorted({session_of(example.group) for example in corpus.train}):
        held, rest = ([e for e in corpus.train if (session_of(e.group) == session) == side] for side in (True, False))
        run = bench.run(replace(corpus, train=rest, test=held), RECIPES[corpus.name], BOTH, seed, corpus.test)
        found += dialogues(held, run[LIVE])
    return found


def moments(given: Sequence[Dialogue], experiment: Experiment, true_past: bool) -> Moments:
    """A row for each exchange: the window's moods, and the labels of that exchange and of the next three."""
    width, window = DIMENSION.stop if experiment.dimensions else PROSPECT, experiment.window
    sums, prospects, folds = [], [], []
    for labels, said, session in given:
        labels = labels.copy()
        labels[..., EMOTION] = labels[..., EMOTION] @ experiment.members @ experiment.members.T
        moods, past = (_windows(own[..., :width], window) for own in (said, labels))
        coming = np.pad(labels[..., :PROSPECT], [(0, AHEAD), (0, 0), (0, 0)], constant_values=np.nan)
        for now in range(len(labels)):
            sums.append(np.concatenate([moods[now], past[now, 1:]]) if true_past else moods[now])
            prospects.append(coming[now : now + AHEAD + 1].swapaxes(0, 1))
            folds.append(session - 1)
    blank = np.zeros(len(sums))
    columns = sums, prospects, blank * np.nan, blank, blank + 1, folds
    return Moments(*(torch.from_numpy(np.array(column, np.float32)) for column in columns))


def _windows(features: np.ndarray, window: int) -> np.ndarray:
    """[exchange, it and those before it, speaker, features and a count of 1]. Before the first, all is 0."""
    counted = np.pad(np.nan_to_num(features), [(0, 0), (0, 0), (0, 1)], constant_values=1)
    padded = np.pad(counted, [(window, 0), (0, 0), (0, 0)])
    return padded[np.arange(len(features))[:, None] + np.arange(window, -1, -1)]


def stacked(train: Moments, test: Moments) -> np.ndarray:
    """The product's forecaster. The emotions' probabilities are [test exchange, speaker, horizon, emotion]."""
    forecaster = Forecaster(0)
    fit_forecaster(forecaster, train)
    return forecaster.stack(test.sums)[0][..., EMOTION].numpy().copy()


def tied(train: Moments, test: Moments) -> np.ndarray:
    """A check on the stack, too small to overfit: all emotions share one weight for each earlier share and its log."""

    def logits(data: Moments) -> torch.Tensor:
        shares = data.sums[..., EMOTION]
        by_speaker = torch.stack([shares, shares.flip(2)], 1).flatten(2, 3)
        return weights @ torch.cat([by_speaker, (by_speaker + 0.02).log() / 3], 2)

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = set_loss(logits(train), train.prospects[..., EMOTION]).mean() + 1e-4 * weights.square().sum()
        total.backward()
        return total

    weights = torch.zeros(AHEAD + 1, 4 * train.sums.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")
    optimiser.step(loss)
    return logits(test).detach().softmax(-1).numpy()


def accuracies(shares: np.ndarray, test: Moments, experiment: Experiment) -> np.ndarray:
    """For the current exchange, and the mean over the next three. As in the paper, all three must exist."""
    truth = test.prospects[..., EMOTION].numpy() @ experiment.members
    right = truth.argmax(-1) == (shares @ experiment.members).argmax(-1)
    by_horizon = 100 * right[~np.isnan(truth).any((1, 2, 3))].mean((0, 1))
    return np.array([by_horizon[0], by_horizon[1:].mean()])


def lasting(test: Sequence[Dialogue], true_past: bool) -> np.ndarray:
    """Each speaker's last known emotion: the label of the exchange before, or else the current prediction."""
    last = [np.concatenate([said[:1], labels[:-1]]) if true_past else said for labels, said, _ in test]
    return np.concatenate(last)[:, :, None, EMOTION]


def main() -> None:
    given = options(__doc__).parse_args()
    bench, corpus = Bench(given.work), iemocap(given.data)
    recipe = RECIPES[corpus.name]
    tests = [dialogues(corpus.test, bench.run(corpus, recipe, BOTH, seed)[LIVE]) for seed in SEEDS]
    trains = [unseen(bench, corpus, seed) for seed in SEEDS]
    counts = (sum(len(dialogue.said[AHEAD:]) for dialogue in side[0]) for side in (trains, tests))
    print("{:,} training and {} test exchanges have three more after them.\n".format(*counts))

    def measure(experiment: Experiment, true_past: bool, seed: int) -> list[np.ndarray]:
        """The stack's accuracies, those of the last emotion, and those of the tied weights."""
        train, test = (moments(side[seed], experiment, true_past) for side in (trains, tests))
        torch.manual_seed(seed)
        run = bench.kept("forecast", (recipe, experiment, true_past, seed), lambda: {"shares": stacked(train, test)})
        said = run["shares"], lasting(tests[seed], true_past), tied(train, test)
        return [accuracies(shares, test, experiment) for shares in said]

    for title, true_past in ("true past labels", True), ("live", False):
        found = {name: np.array([measure(one, true_past, seed) for seed in SEEDS]) for name, one in EXPERIMENTS.items()}
        rows = []
        for horizon, when in enumerate(["current", "future"]):
            for name, (stack, lasts, few) in ((name, own[..., horizon].T) for name, own in found.items()):
                margins = spread(stack - lasts, "+"), spread(few - lasts, "+")
                rows.append([f"{name}, {when}", spread(stack), f"{lasts.mean():.1f}", *margins])
        print_table([title, "the stack", "the last emotion", "margin", "margin of tied weights"], rows)


if __name__ == "__main__":
    main()
