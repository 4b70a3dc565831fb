"""Classification metrics, with 95% intervals as {"value", "low", "high"} in per cent."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

RESAMPLE_COUNT = 1000
CLASS_COUNT = 4  # ratings and topic levels alike
Labels = Sequence[int] | np.ndarray


def build_confusion_matrix(actual: Labels, predicted: Labels) -> np.ndarray:
    """Return counts indexed by [actual, predicted]."""
    cells = np.asarray(actual, int) * CLASS_COUNT + np.asarray(predicted, int)
    return np.bincount(cells, minlength=CLASS_COUNT**2).reshape(CLASS_COUNT, CLASS_COUNT)


def compute_class_f1(matrix: np.ndarray) -> np.ndarray:
    """Return the per-class F1 of one confusion matrix, or of a stack of them."""
    return 2 * np.diagonal(matrix, 0, -2, -1) / np.maximum(matrix.sum(-1) + matrix.sum(-2), 1)


def compute_weighted_f1(matrix: np.ndarray) -> np.ndarray:
    return np.average(compute_class_f1(matrix), -1, matrix.sum(-1))


def compute_macro_f1(matrix: np.ndarray) -> np.ndarray:
    return np.average(compute_class_f1(matrix), -1, matrix.sum(-1) + matrix.sum(-2) > 0)


def compute_accuracy(matrix: np.ndarray) -> np.ndarray:
    return np.trace(matrix, 0, -2, -1) / matrix.sum((-2, -1))


def bootstrap_metric(
    metric: Callable[[np.ndarray], np.ndarray], *matrices: np.ndarray
) -> dict[str, float]:
    """Return the mean of `metric` over `matrices`, with its bootstrap interval."""
    rng = np.random.default_rng(0)
    resampled = []
    for matrix in matrices:
        samples = rng.multinomial(matrix.sum(), matrix.ravel() / matrix.sum(), RESAMPLE_COUNT)
        resampled.append(metric(samples.reshape(RESAMPLE_COUNT, *matrix.shape)))
    value = np.mean([metric(matrix) for matrix in matrices])
    return _build_interval(value, *np.quantile(np.mean(resampled, axis=0), [0.025, 0.975]))


def compute_scores(actual: Labels, predicted: Labels) -> dict[str, Any]:
    """Return weighted F1, macro F1, accuracy and the confusion matrix for class indices."""
    matrix = build_confusion_matrix(actual, predicted)
    return {
        "films": len(actual),
        "weighted_f1": bootstrap_metric(compute_weighted_f1, matrix),
        "macro_f1": bootstrap_metric(compute_macro_f1, matrix),
        "accuracy": bootstrap_metric(compute_accuracy, matrix),
        "confusion": matrix.tolist(),
    }


def compute_proportion(flags: Sequence[bool] | np.ndarray) -> dict[str, float] | None:
    """Return the fraction of true `flags`, with a Wilson interval (accurate near 0 and 100)."""
    count, total = int(np.sum(flags)), len(flags)
    if not total:
        return None
    z = 1.96
    centre = (count + z**2 / 2) / (total + z**2)
    half_width = z / (total + z**2) * np.sqrt(count * (total - count) / total + z**2 / 4)
    interval = _build_interval(count / total, centre - half_width, centre + half_width)
    return {**interval, "count": count, "of": total}


def compute_calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """Return the expected calibration error, from 0 to 1, over ten bins of `confidence`."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return round(float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(bins)), 4)


def _build_interval(value: float, low: float, high: float) -> dict[str, float]:
    fractions = {"value": value, "low": max(low, 0), "high": high}
    return {name: round(100 * float(fraction), 2) for name, fraction in fractions.items()}


def get_quantile_index(probabilities: Sequence[float] | np.ndarray, threshold: float) -> int:
    """Return the lowest index whose cumulative probability exceeds `threshold`."""
    return int((np.cumsum(probabilities)[:-1] <= threshold).sum())
