"""Measure retraining: one batch of airline labels, many small ones in a row, the review queue, and noisy labels."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from moodline import Scorer, Turn, metrics
from moodline.evaluation import evaluate, judge
from moodline.learning.batches import predict
from moodline.learning.examples import Example, sentences_of, to_examples
from moodline.learning.network import Network, activate
from moodline.learning.rehearsal import Lesson
from moodline.learning.rehearsal.doubts import doubts
from moodline.learning.rehearsal.gate import noise_check
from moodline.learning.rehearsal.lineage import Lineage
from moodline.learning.rehearsal.polarity import agrees, by_polarity
from moodline.learning.rehearsal.retraining import Rehearsal, one_thread
from moodline.learning.rehearsal.samples import to_example
from moodline.learning.rehearsal.sweep import Sweep
from moodline.mood import LEVELS
from moodline.review import Candidate, review_order
from moodline.scoring.folder import resolve
from moodline.scoring.outputs import SENTIMENT
from moodline.transcripts import Record, read_transcripts

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "models" / "recipe"))
from sources import open_corpus  # noqa: E402
from splits import side  # noqa: E402

LABELS = LEVELS[:2], LEVELS[2:3], LEVELS[3:]
# A process of its own, so that the time counts the imports.
TIMED = """
import json, sys
from pathlib import Path
from moodline import Turn
from moodline.learning.rehearsal import Lesson, rehearse
from moodline.scoring.folder import resolve
given = json.load(sys.stdin)
new = [Lesson(name, tuple(Turn(*turn) for turn in turns), tuple(levels)) for name, turns, levels in given]
folder = Path(sys.argv[1])
verdict = rehearse(resolve(), folder / "model", "airline", new, [], seed=int(sys.argv[2]), cache=folder / "cache")
print(json.dumps(verdict.to_dict()))
"""


@dataclass(frozen=True)
class Data:
    """Labels come from `labelled`. Figures come from `airline` and `maia`, which nothing is trained on."""

    labelled: list[Record]
    airline: list[Record]
    maia: list[Record]

    @classmethod
    def read(cls, folder: Path, seed: int, *, develop: bool) -> "Data":
        tweets = list(read_transcripts(folder / "research/airline.all.jsonl"))
        odd, even = tweets[::2], tweets[1::2]
        random.Random(seed).shuffle(even)
        if not develop:
            return cls(even, odd, list(read_transcripts(folder / "open/maia.test.jsonl")))
        chats = [
            Record.of(chat, chat["id"]) for chat in open_corpus(folder, "maia") if side("maia", chat) != "training"
        ]
        return cls(even[:3000], even[3000:], chats)


def lessons(records: Sequence[Record]) -> list[Lesson]:
    return [Lesson(record.place, tuple(record.turns), record.labels()[-1].sentiment) for record in records]


class Lab:
    """The product's rehearsal without the export, so that many retrains share their encodings."""

    def __init__(self, data: Data) -> None:
        self.shipped = Lineage.read(resolve())
        self.rehearsal = Rehearsal.open(self.shipped)
        self.airline, self.maia = (
            [e for r in records for e in to_examples(r)] for records in (data.airline, data.maia)
        )
        self.rehearsal.encoder.add(sentences_of([*self.airline, *self.maia]))

    def fit(self, lineage: Lineage, new: Sequence[Lesson], *, ratio: int = 3, seed: int) -> Network:
        """A candidate, without the gate."""
        return Sweep.draw(lineage, self.rehearsal.encoder, self.rehearsal.corpus, new, [], ratio=ratio, seed=seed).fit()

    def f1(self, network: Network, examples: Sequence[Example]) -> float:
        said = np.concatenate([activate(logits) for logits in predict(network, self.rehearsal.encoder, examples)])
        members = by_polarity(np.concatenate([example.targets for example in examples])) > 0
        counted = (members.sum(1) == 1) & (np.concatenate([example.agents for example in examples]) == 0)
        return 100 * metrics.macro_f1(members[counted].argmax(1), by_polarity(said)[counted].argmax(1), 3)

    def figures(self, network: Network) -> list[float]:
        return [self.f1(network, examples) for examples in (self.airline, self.rehearsal.corpus.regression, self.maia)]


def batch(data: Data, arguments: argparse.Namespace) -> None:
    """500 airline labels in one retrain: the gain, the loss on MAIA, and the time with a cold cache."""
    given = json.dumps(
        [(lesson.conversation, lesson.turns, lesson.sentiment) for lesson in lessons(data.labelled[:500])]
    )
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        printed = subprocess.check_output(
            [sys.executable, "-c", TIMED, folder, str(arguments.seed)], input=given.encode()
        )
        seconds, verdict = time.perf_counter() - start, json.loads(printed)
        print(f"{seconds:.1f} s. {verdict['reason'] or 'Accepted.'} It agrees with {verdict['learned']} of the labels.")
        print("\n| | before | after | limit |\n| --- | --- | --- | --- |")
        scorers = Scorer.load(resolve()), Scorer.load(Path(folder) / "model")
        for title, records in ("airline", data.airline), ("MAIA", data.maia):
            reports = [evaluate(judge(scorer, records))["polarity"] for scorer in scorers]
            cells = ["{:.1f} ({:.1f}–{:.1f})".format(*100 * np.array([r["macro_f1"], *r["interval"]])) for r in reports]
            print(f"| {title}, macro-F1 on {reports[0]['turns']} turns | {' | '.join(cells)} | |", flush=True)
    for check in verdict["checks"]:
        cells = ["" if check[key] is None else f"{check[key]:.1f}" for key in ("before", "after", "limit")]
        print(f"| {check['name']} | {' | '.join(cells)} |")


def successive(data: Data, arguments: argparse.Namespace) -> None:
    """Small retrains in a row: rehearsal behind its gate, plain fine-tuning, and training once on everything."""
    lab, size = Lab(data), arguments.size
    everything = lessons(data.labelled[: arguments.retrains * size])
    rehearsed, plain, earlier, refused = lab.shipped, lab.shipped, [], 0
    curves = {name: [lab.figures(lab.shipped.previous)] for name in ("rehearsal", "plain fine-tuning")}
    for step in range(arguments.retrains):
        new, seed = everything[step * size : (step + 1) * size], arguments.seed + step
        candidate, verdict = lab.rehearsal.attempt(rehearsed, new, earlier, ratio=3, seed=seed)
        if verdict.accepted:
            rehearsed, earlier = replace(rehearsed, previous=candidate), [*earlier, *new]
        refused += not verdict.accepted
        tuned = lab.fit(plain, new, ratio=0, seed=seed)
        plain = replace(plain, previous=tuned, origin=tuned)
        for curve, lineage in zip(curves.values(), (rehearsed, plain), strict=True):
            curve.append(lab.figures(lineage.previous))
        print(step + 1, *(np.round(curve[-1], 1) for curve in curves.values()), verdict.reason, flush=True)
    once = lab.figures(lab.fit(lab.shipped, everything, seed=arguments.seed))
    rows = {"shipped": curves["rehearsal"][0], **{name: curve[-1] for name, curve in curves.items()}}
    print(f"\nThe gate refused {refused}.\n\n| macro-F1 | airline | regression set | MAIA |\n{'| --- ' * 4}|")
    for name, figures in {**rows, "once on everything": once}.items():
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |")
    plot(curves, once, size, arguments.plot)


def plot(curves: dict[str, list[list[float]]], once: Sequence[float], size: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    titles = "New domain: airline", "Old domain: the regression set", "Old domain: MAIA"
    for column, (axes, title) in enumerate(zip(figure.subplots(1, 3), titles, strict=True)):
        for name, curve in curves.items():
            axes.plot([figures[column] for figures in curve], label=name)
        axes.axhline(once[column], color="grey", linestyle="--", label="once on everything")
        axes.set(title=title, xlabel=f"retrains of {size} labels")
    figure.axes[0].set_ylabel("macro-F1")
    figure.axes[1].legend(frameon=False)
    figure.savefig(path, dpi=110)


def queue(data: Data, arguments: argparse.Namespace) -> None:
    """The gain on airline from labelling the head of the review queue, and as many turns at random."""
    lab, scorer = Lab(data), Scorer.load(resolve())
    pool = [(record, scorer.score(record.turns)) for record in data.labelled]
    gains: dict[tuple[int, str], list[float]] = {}
    start = lab.f1(lab.shipped.previous, lab.airline)
    for seed in range(arguments.seed, arguments.seed + arguments.repeats):
        offered = random.Random(seed).sample(pool, len(pool) * 2 // 3)
        order = review_order([Candidate(record.place, record.turns[-1].text, mood) for record, mood in offered])
        for size in arguments.sizes:
            for name, places in ("queue", order[:size]), ("random", range(size)):
                network = lab.fit(lab.shipped, lessons([offered[place][0] for place in places]), seed=seed)
                gains.setdefault((size, name), []).append(lab.f1(network, lab.airline) - start)
    print(f"Macro-F1 gained over {start:.1f}: mean (least to most).\n\n| labels | queue | random |\n{'| --- ' * 3}|")
    for size in arguments.sizes:
        found = (gains[size, name] for name in ("queue", "random"))
        print(f"| {size} | {' | '.join(f'{np.mean(g):+.1f} ({min(g):+.1f} to {max(g):+.1f})' for g in found)} |")
    target = np.mean(gains[max(arguments.sizes), "random"])
    for name in "queue", "random":
        needed = min((size for size in arguments.sizes if np.mean(gains[size, name]) >= target), default="more")
        print(f"Labels needed for {target:+.1f}, {name}: {needed}")


def noise(data: Data, arguments: argparse.Namespace) -> None:
    """How often the check for mislabelling refuses a batch, by its kind, its size and the share that is flipped."""
    lab = Lab(data)
    network, encoder = lab.shipped.previous, lab.rehearsal.encoder
    requests = [r for r in open_corpus(arguments.data, "banking77") if len(r["turns"]) == 1]
    cancelling = [r["turns"][0]["text"] for r in requests if "cancel" in r["turns"][0]["text"].lower()]
    convention = [to_example(Lesson(text, (Turn("customer", text),), LABELS[0])) for text in cancelling]
    airline, own = labelled_turns(lab.airline), labelled_turns(lab.rehearsal.corpus.regression)
    agreed = agrees(network, encoder, airline)
    right, wrong = (list(compress(airline, chosen)) for chosen in (agreed, ~agreed))
    scorer = Scorer.load(resolve())
    offered = [Candidate(record.place, record.turns[-1].text, scorer.score(record.turns)) for record in data.airline]
    kinds = {
        "airline": [(airline, 1)],
        "MAIA": [(labelled_turns(lab.maia), 1)],
        "the regression set": [(own, 1)],
        "airline, 97% already right": [(right, 0.97), (wrong, 0.03)],
        "airline, 50% mistakes": [(right, 0.5), (wrong, 0.5)],
        "airline, 80% mistakes": [(right, 0.2), (wrong, 0.8)],
        "airline, the review queue's first fifth": [
            ([lab.airline[i] for i in review_order(offered, len(offered) // 5)], 1)
        ],
        "a third on cancelling, called negative": [(convention, 1 / 3), (own, 2 / 3)],
    }
    print(f"Refused, of {arguments.repeats} batches with 0% / 10% / 30% flipped.\n")
    print(f"| | {' | '.join(f'{size} labels' for size in arguments.sizes)} |\n{'| --- ' * (len(arguments.sizes) + 1)}|")

    def refused(parts: Sequence[tuple[list[Example], float]], size: int, share: float) -> int:
        count = 0
        for repeat in range(arguments.repeats):
            rng = random.Random(f"{arguments.seed} {repeat}")
            drawn = [example for pool, part in parts for example in rng.sample(pool, round(part * size))]
            count += not noise_check(doubts(network, encoder, flipped(drawn, share, rng, swap=repeat % 2 == 1))).passed
        return count

    for kind, parts in kinds.items():
        cells = [
            " / ".join(str(refused(parts, size, share)) for share in (0, 0.1, 0.3))
            if all(len(pool) >= round(part * size) for pool, part in parts)
            else ""
            for size in arguments.sizes
        ]
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)


def labelled_turns(examples: Sequence[Example]) -> list[Example]:
    """Each customer's turn whose labels have one polarity, with its history."""
    return [
        replace(e, sentences=e.sentences[:end], cues=e.cues[:end], agents=e.agents[:end], targets=e.targets[:end])
        for e in examples
        for end in np.flatnonzero(((by_polarity(e.targets) > 0).sum(1) == 1) & (e.agents == 0)) + 1
    ]


def flipped(examples: Sequence[Example], share: float, rng: random.Random, *, swap: bool) -> list[Example]:
    """A flipped label moves to either other polarity; with `swap`, negative and positive change places."""
    examples = list(examples)
    for place in rng.sample(range(len(examples)), round(share * len(examples))):
        targets = examples[place].targets.copy()
        was = int(by_polarity(targets)[-1].argmax())
        now = 2 - was if swap and was != 1 else (was + rng.choice((1, 2))) % 3
        targets[-1, SENTIMENT] = [level in LABELS[now] for level in LEVELS]
        examples[place] = replace(examples[place], targets=targets)
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--develop", action="store_true", help="use only airline's even lines and MAIA's validation")
    commands = parser.add_subparsers(required=True)
    added = {run: commands.add_parser(run.__name__, help=run.__doc__) for run in (batch, successive, queue, noise)}
    for run, command in added.items():
        command.set_defaults(run=run)
    added[successive].add_argument("--retrains", type=int, default=50)
    added[successive].add_argument("--size", type=int, default=59, help="labels in each, by default as in the paper")
    added[successive].add_argument("--plot", type=Path, default=ROOT / "docs" / "rehearsal.png")
    added[queue].add_argument("--sizes", type=int, nargs="+", default=[60, 125, 250, 500, 1000])
    added[queue].add_argument("--repeats", type=int, default=3)
    added[noise].add_argument("--sizes", type=int, nargs="+", default=[40, 150, 500])
    added[noise].add_argument("--repeats", type=int, default=20)
    arguments = parser.parse_args()
    with one_thread():
        arguments.run(Data.read(arguments.data, arguments.seed, develop=arguments.develop), arguments)


if __name__ == "__main__":
    main()
