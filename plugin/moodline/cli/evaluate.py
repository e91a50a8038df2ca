"""moodline evaluate"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from moodline.cli.options import AsJson, Hindsight, Model
from moodline.transcripts import read_all


def evaluate(
    transcripts: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Transcripts with labelled turns.")],
    as_json: AsJson = False,
    hindsight: Hindsight = False,
    model: Model = None,
) -> None:
    """Print F1, calibration and confusion on labelled customer turns."""
    from moodline import evaluation
    from moodline.scoring.scorer import Scorer

    report = evaluation.evaluate(evaluation.judge(Scorer.load(model), read_all(transcripts), hindsight=hindsight))
    typer.echo(json.dumps(report) if as_json else "\n".join(_lines(report)))


def _lines(report: dict[str, Any]) -> Iterator[str]:
    for title in "polarity", "levels", "emotions":
        if title in report:
            yield from _class_table(title, report[title])
    yield f"Calibration of polarity: expected error {report['calibration']['error']:.3f}"
    yield f"{'confidence':>12}{'accuracy':>10}{'turns':>8}"
    for row in report["calibration"]["bins"]:
        yield f"{row['confidence']:12.2f}{row['accuracy']:10.2f}{row['turns']:8}"


def _class_table(title: str, table: dict[str, Any]) -> Iterator[str]:
    low, high = table["interval"]
    figure = f"macro-F1 {100 * table['macro_f1']:.1f} (95% interval {100 * low:.1f} to {100 * high:.1f})"
    yield f"{title.capitalize()}: {figure} on {table['turns']} turns"
    width = max(map(len, table["f1"])) + 2
    yield f"{'':{width}}{'':6}   confusion: a row for each label, a column for each prediction"
    yield f"{'':{width}}{'F1':>6} " + "".join(f"{name:>{width}}" for name in table["f1"])
    for (name, f1), counts in zip(table["f1"].items(), table["confusion"], strict=True):
        shown = "-" if f1 is None else f"{100 * f1:.1f}"
        yield f"{name:>{width}}{shown:>6} " + "".join(f"{count:{width}}" for count in counts)
    yield ""
