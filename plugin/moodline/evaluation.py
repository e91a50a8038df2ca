"""Compare live moods with a transcript's labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from moodline import metrics
from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.labels import Labels
from moodline.mood import EMOTIONS, LEVELS, POLARITIES, POLARITY_OF, Mood
from moodline.scoring.parallel import ordered_map
from moodline.scoring.scorer import Scorer
from moodline.transcripts import Record


@dataclass(frozen=True, slots=True)
class Judged:
    """A customer's turn: the number of its conversation, its place there, its labels and its mood."""

    conversation: int
    place: int
    labels: Labels
    mood: Mood


def scored(
    scorer: Scorer, records: Iterable[Record], *, hindsight: bool = False, explain: bool = False, ahead: bool = True
) -> Iterator[tuple[Record, list[Mood | None]]]:
    """Each record with its turns' moods. Reading `ahead` lets every core work."""

    def score(record: Record) -> tuple[Record, list[Mood | None]]:
        return record, scorer.score_turns(record.turns, hindsight=hindsight, explain=explain, remember=False)

    return ordered_map(score, records, lambda record: record.turns) if ahead else map(score, records)


def judge(scorer: Scorer, records: Iterable[Record], *, hindsight: bool = False) -> Iterator[Judged]:
    """Score the records, and yield every customer turn."""
    for number, (record, moods) in enumerate(scored(scorer, records, hindsight=hindsight)):
        for place, (turn, labels, mood) in enumerate(zip(record.turns, record.labels(), moods, strict=True)):
            if mood and turn.speaker == CUSTOMER:
                yield Judged(number, place, labels, mood)


def class_report(names: Sequence[str], rows: Sequence[tuple[int, str, str]]) -> dict[str, Any]:
    """F1 and the confusion matrix of (conversation, true name, predicted name) rows."""
    groups, truth, predicted = np.array([(g, names.index(true), names.index(said)) for g, true, said in rows]).T
    matrix = metrics.confusion(truth, predicted, len(names))
    scores = metrics.f1_scores(matrix)
    return {
        "turns": len(rows),
        "f1": {name: None if np.isnan(f1) else float(f1) for name, f1 in zip(names, scores, strict=True)},
        "macro_f1": float(np.nanmean(scores)),
        "interval": metrics.interval(
            lambda drawn: metrics.macro_f1(truth[drawn], predicted[drawn], len(names)), groups
        ),
        "confusion": matrix.tolist(),
    }


def calibration_report(turns: Sequence[Judged]) -> dict[str, Any]:
    """How well the probability of the predicted polarity matches its accuracy."""
    moods = [turn.mood for turn in turns]
    confidence = np.array([sum(m.probabilities[n] for n in LEVELS if POLARITY_OF[n] == m.polarity) for m in moods])
    correct = np.array([turn.mood.polarity == turn.labels.polarity for turn in turns])
    bins = metrics.calibration_bins(confidence, correct)
    return {
        "error": metrics.calibration_error(confidence, correct),
        "bins": [dict(zip(("turns", "confidence", "accuracy"), row, strict=True)) for row in bins],
    }


def evaluate(turns: Iterable[Judged]) -> dict[str, Any]:
    """Polarity counts turns whose labels share one; levels and emotions count those with exactly one label."""
    labelled = [turn for turn in turns if turn.labels]
    polar = [turn for turn in labelled if turn.labels.polarity]
    if not polar:
        raise MoodlineError(f'No customer turn has a "sentiment" of one polarity. Use {", ".join(LEVELS)}.')
    report = {
        "polarity": class_report(
            POLARITIES, [(t.conversation, str(t.labels.polarity), t.mood.polarity) for t in polar]
        ),
        "calibration": calibration_report(polar),
    }
    exact = [(t.conversation, t.labels.sentiment[0], t.mood.label) for t in polar if len(t.labels.sentiment) == 1]
    # Where only "neutral" is exact, the labels have three levels and a table of five would mislead.
    if any(level.startswith("very") for _, level, _ in exact):
        report["levels"] = class_report(LEVELS, exact)
    emotions = [
        (t.conversation, t.labels.emotion[0], t.mood.emotion)
        for t in labelled
        if t.mood.emotion and len(t.labels.emotion) == 1
    ]
    if emotions:
        report["emotions"] = class_report(EMOTIONS, emotions)
    return report
