"""Figures of merit, in numpy alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
CALIBRATION_BINS = 10


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: int) -> Array:
    """Counts [true class, predicted class]."""
    pairs = np.asarray(truth, int) * classes + np.asarray(predicted, int)
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def f1_scores(matrix: Array) -> Array:
    """Each class's F1; NaN for a class that no turn is labelled with."""
    support = matrix.sum(1)
    return np.where(support > 0, 2 * matrix.diagonal() / np.maximum(support + matrix.sum(0), 1), np.nan)


def macro_f1(truth: ArrayLike, predicted: ArrayLike, classes: int) -> float:
    return float(np.nanmean(f1_scores(confusion(truth, predicted, classes))))


def calibration_bins(confidence: Array, correct: Array) -> list[tuple[int, float, float]]:
    """The number of turns, mean confidence and accuracy in each tenth of confidence that has any."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    members = [bins == index for index in np.unique(bins)]
    return [(int(own.sum()), float(confidence[own].mean()), float(correct[own].mean())) for own in members]


def calibration_error(confidence: Array, correct: Array) -> float:
    """Expected calibration error."""
    return sum(count * abs(sure - right) for count, sure, right in calibration_bins(confidence, correct)) / len(correct)


def interval(figure: Callable[[Array], float], groups: Sequence[int] | Array, draws: int = 400) -> tuple[float, float]:
    """A 95% bootstrap interval of `figure(rows)`. A conversation's turns go together, so groups are drawn."""
    owners, rng = np.unique(groups, return_inverse=True)[1], np.random.default_rng(0)
    count, rows = int(owners.max()) + 1, np.arange(len(owners))
    copies = (np.bincount(rng.integers(count, size=count), minlength=count)[owners] for _ in range(draws))
    low, high = np.nanpercentile([figure(np.repeat(rows, times)) for times in copies], [2.5, 97.5])
    return float(low), float(high)
