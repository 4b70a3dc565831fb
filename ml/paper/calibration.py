"""Temperature scaling, which calibrates the probabilities without changing the argmax."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from ml.paper.films import LabelledFilm, get_rating_ranks
from ml.scale import RATINGS


def fit_temperature(scores: np.ndarray, dev: list[LabelledFilm]) -> np.ndarray:
    """Return the divisor of `scores` (films, ratings) that maximises the likelihood of `dev`."""
    if not dev:
        return np.array(1.0)
    # Platt's label smoothing prevents overconfidence on a small, perfectly classified set.
    smoothing = 1 / (len(dev) + 2)
    one_hot = np.eye(len(RATINGS))[get_rating_ranks(dev)]
    targets = one_hot * (1 - smoothing) + smoothing / len(RATINGS)

    def compute_loss(log_temperature: float) -> float:
        return -(targets * log_softmax(scores / np.exp(log_temperature), axis=1)).sum()

    return np.array(np.exp(minimize_scalar(compute_loss, bounds=(-4, 4), method="bounded").x))


def compute_probabilities(scores: np.ndarray, temperature: np.ndarray) -> list[float]:
    return softmax(scores.astype(float) / temperature).tolist()
