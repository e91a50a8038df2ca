"""Measure a model on data that it was neither trained nor tuned on, beside its peers and without the history."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import roc_auc_score

import peers
from moodline import Mood, Scorer, metrics
from moodline.evaluation import Judged, calibration_report, judge
from moodline.mood import DIMENSIONS, EMOTIONS, POLARITIES
from moodline.transcripts import Record, read_transcripts

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "models" / "recipe"))
from sources import LANGUAGES, goemotions_emotions, open_corpus, read
from splits import side

SYSTEMS = ("Moodline", "without history", "VADER", "DistilBERT SST-2")
# The even lines of these were read during development, so only the odd ones count.
HALVED = ("airline.all", "dfrustration.test", "ewect.test", "umsab.test")


class Case(NamedTuple):
    """A customer's turn as Moodline judged it, with the fields of its record and its own."""

    judged: Judged
    record: dict
    turn: dict


class Bench:
    def __init__(self, scorer: Scorer, data: Path, *, with_peers: bool) -> None:
        self.scorer, self.data = scorer, data
        self.systems = SYSTEMS if with_peers else SYSTEMS[:2]
        self._vader = peers.vader()
        self._sst2 = cache(peers.pipeline()) if with_peers else None
        self.corpus = cache(self._corpus)

    def cases(self, records: Iterable[Record]) -> list[Case]:
        records = list(records)
        found = ((turn, records[turn.conversation].fields) for turn in judge(self.scorer, records))
        return [Case(turn, fields, fields["turns"][turn.place]) for turn, fields in found]

    def _corpus(self, name: str) -> list[Case]:
        records = list(read_transcripts(self.data / f"{name}.jsonl"))
        records = records[::2] if name.endswith(HALVED) else records
        return self.cases(record for record in records if record.fields["language"] in LANGUAGES)

    def verdict(self, system: str, case: Case) -> tuple[str, float, Mood | None]:
        """A system's polarity and score."""
        text = case.turn["text"]
        if system == "VADER":
            score = self._vader(text)
            return POLARITIES[(score > -0.05) + (score >= 0.05)], score, None
        if system == "DistilBERT SST-2":
            said = self._sst2(text)[0]
            return said["label"].lower(), (2 * said["score"] - 1) * (1 if said["label"] == "POSITIVE" else -1), None
        mood = case.judged.mood if system == "Moodline" else self.scorer.score(text)
        return mood.polarity, mood.score, mood

    def row(
        self, title: str, cases: Sequence[Case], value: Callable, figure: Callable, *, ours_only: bool = False
    ) -> None:
        """`value(case, polarity, score, mood)` gives a case's numbers, and `figure` takes their columns."""
        cells = []
        for system in self.systems[: 2 if ours_only else None]:
            columns = np.array([value(case, *self.verdict(system, case)) for case in cases], float).T
            cells.append(with_interval(figure, columns, cases))
        print(f"| {title} | {len(cases)} | {' | '.join(cells + [''] * (len(self.systems) - len(cells)))} |", flush=True)


def with_interval(figure: Callable, columns: np.ndarray, cases: Sequence[Case]) -> str:
    low, high = metrics.interval(lambda rows: figure(*columns[:, rows]), [case.judged.conversation for case in cases])
    whole = figure(*columns)
    digits = 1 if high > 1 else 2
    return f"{whole:.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"


def percent(flags: np.ndarray) -> float:
    return 100 * flags.mean()


def auroc(truth: np.ndarray, score: np.ndarray) -> float:
    return roc_auc_score(truth, score) if 0 < truth.mean() < 1 else np.nan


def polarity(bench: Bench, title: str, name: str, language: str | None = None, *, ours_only: bool = False) -> None:
    cases = [c for c in bench.corpus(name) if c.judged.labels.polarity and language in (None, c.record["language"])]
    bench.row(
        f"{title}, macro-F1",
        cases,
        lambda case, said, *_: (POLARITIES.index(case.judged.labels.polarity), POLARITIES.index(said)),
        lambda truth, said: 100 * metrics.macro_f1(truth, said, 3),
        ours_only=ours_only,
    )


def is_talk(record: dict) -> bool:
    return record["turns"][0]["intent"].startswith("general_")


def requests(bench: Bench, title: str, *names: str) -> None:
    """The first turns of the records kept for reporting, without HWU64's praise, scolding and small talk."""
    talk = {f"hwu64/{r['id']}" for r in read(bench.data / "open/hwu64.unlabelled.jsonl") if is_talk(r)}
    held = [
        r for name in names for r in open_corpus(bench.data, name) if side(name, r) == "test" and r["id"] not in talk
    ]
    cases = bench.cases(Record.of({"turns": record["turns"][:1]}, record["id"]) for record in held)
    bench.row(f"{title} called negative, %", cases, lambda _, said, *rest: [said == "negative"], percent)


def passes(case: Case, said: str, score: float, mood: Mood | None) -> list[bool]:
    """A peer has no signals, so it passes a case about one only where the signal should be off."""
    signals = (mood and mood.signals) or {}
    expected = case.record["expect"].items()
    return [all(said in want if key == "polarity" else (signals.get(key, 0) >= 0.5) == want for key, want in expected)]


def behaviour(bench: Bench, title: str, path: Path, *, by_kind: bool) -> None:
    cases = [case for case in bench.cases(read_transcripts(path)) if case.turn is case.record["turns"][-1]]
    bench.row(f"{title} passed, %", cases, passes, percent)
    for kind in dict.fromkeys(case.record["kind"] for case in cases) if by_kind else ():
        bench.row(f"of those, {kind}", [case for case in cases if case.record["kind"] == kind], passes, percent)


def forecast(bench: Bench, title: str, name: str) -> None:
    """Turns after which the customer writes again. Where the chat ends within three turns, those it has count."""
    chats = defaultdict(list)
    for case in bench.corpus(name):
        chats[case.judged.conversation].append(case)
    moments = [
        (case, any(later.judged.labels.polarity == "negative" for later in chat[place + 1 : place + 4]))
        for chat in chats.values()
        for place, case in enumerate(chat[:-1])
    ]
    early = [moment for moment in moments if moment[0].judged.labels.polarity != "negative"]
    for which, chosen in (title, moments), (f"{title}, customer not yet negative", early):
        cases = [case for case, _ in chosen]
        columns = np.array([(bad, c.judged.mood.forecast.risk, -c.judged.mood.score) for c, bad in chosen]).T
        figures = (
            lambda truth, risk, _: auroc(truth, risk),
            lambda truth, _, lasting: auroc(truth, lasting),
            lambda truth, risk, lasting: auroc(truth, risk) - auroc(truth, lasting),
        )
        cells = " | ".join(with_interval(figure, columns, cases) for figure in figures)
        print(f"| {which} | {len(cases)} | {cells} | {columns[1].mean():.2f} / {columns[0].mean():.2f} |")


def other_outputs(bench: Bench) -> None:
    single = [case for case in bench.corpus("open/goemotions.test") if len(goemotions_emotions(case.turn)) == 1]
    bench.row(
        "GoEmotions as six emotions, macro-F1",
        single,
        lambda case, _, __, mood: (EMOTIONS.index(goemotions_emotions(case.turn)[0]), EMOTIONS.index(mood.emotion)),
        lambda truth, said: 100 * metrics.macro_f1(truth, said, len(EMOTIONS)),
        ours_only=True,
    )
    for name in DIMENSIONS:
        bench.row(
            f"EmoBank {name}, Pearson",
            bench.corpus("open/emobank.test"),
            lambda case, _, __, mood, name=name: (case.turn[name], getattr(mood, name)),
            lambda truth, said: pearsonr(truth, said)[0],
            ours_only=True,
        )
    rated = [case for case in bench.corpus("open/convabuse.test") if case.turn.get("label")]
    bench.row(
        "ConvAbuse `abusive`, macro-F1",
        rated,
        lambda case, _, __, mood: (case.turn["label"] < 0, mood.signals["abusive"] >= 0.5),
        lambda truth, said: 100 * metrics.macro_f1(truth, said, 2),
        ours_only=True,
    )


def calibration(bench: Bench) -> None:
    tests = [*bench.data.glob("*/*.test.jsonl"), bench.data / "research/airline.all.jsonl"]
    names = sorted(f"{path.parent.name}/{path.stem}" for path in tests)
    pooled = {name: [case.judged for case in bench.corpus(name) if case.judged.labels.polarity] for name in names}
    everything = [turn for turns in pooled.values() for turn in turns]
    print(f"\nCalibration error, {len(everything)} turns pooled: {calibration_report(everything)['error']:.3f}")
    print(", ".join(f"{name} {calibration_report(turns)['error']:.2f}" for name, turns in pooled.items() if turns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    parser.add_argument("--model")
    parser.add_argument("--no-peers", action="store_true", help="skip the peers, which take most of the time")
    arguments = parser.parse_args()
    bench = Bench(Scorer.load(arguments.model), arguments.data, with_peers=not arguments.no_peers)

    print(f"| | turns | {' | '.join(bench.systems)} |\n{'| --- ' * (len(bench.systems) + 2)}|")
    polarity(bench, "MAIA, English", "open/maia.test")
    polarity(bench, "MAIA, German and Portuguese", "open/maia-native.test")
    polarity(bench, "airline", "research/airline.all")
    polarity(bench, "Italian (umsab)", "research/umsab.test", "it")
    polarity(bench, "Chinese (ewect)", "research/ewect.test")
    bench.row(
        "dfrustration, Spearman",
        [case for case in bench.corpus("research/dfrustration.test") if case.turn.get("ratings")],
        lambda case, _, score, __: (np.mean(case.turn["ratings"]), -score),
        lambda truth, said: spearmanr(truth, said)[0],
    )
    requests(bench, "plain requests", "hwu64", "xsid", "sgd")
    requests(bench, "banking77 requests", "banking77")
    behaviour(bench, "sample behaviour cases", arguments.data / "behaviour.jsonl", by_kind=False)
    behaviour(bench, "held-out behaviour cases", Path(__file__).with_name("behaviour.jsonl"), by_kind=True)
    other_outputs(bench)
    for language in LANGUAGES:
        for corpus, name in ("BRIGHTER", "open/brighter.test"), ("umsab", "research/umsab.test"):
            if (language, corpus) != ("it", "umsab") and any(
                case.record["language"] == language for case in bench.corpus(name)
            ):
                polarity(bench, f"{language}: {corpus}", name, language, ours_only=True)

    print(f"\n| AUROC | turns | `risk` | the mood lasts | difference | mean risk / real rate |\n{'| --- ' * 6}|")
    forecast(bench, "MAIA, English", "open/maia.test")
    forecast(bench, "MAIA, German and Portuguese", "open/maia-native.test")
    calibration(bench)


if __name__ == "__main__":
    main()
