import numpy as np
import pytest
from scipy.special import softmax

from ml.paper.calibration import compute_probabilities, fit_temperature
from ml.paper.films import LabelledFilm
from ml.types import Facts


def test_fit_temperature_recovers_the_scale_of_overconfident_logits():
    rng = np.random.default_rng(0)
    true_logits = rng.normal(size=(2000, 4))
    films = [
        LabelledFilm([], Facts(), rng.choice(4, p=distribution))
        for distribution in softmax(true_logits, axis=1)
    ]

    assert fit_temperature(3 * true_logits, films) == pytest.approx(3, rel=0.1)


def test_a_small_perfect_dev_set_does_not_cause_overconfidence():
    scores = np.eye(4)
    temperature = fit_temperature(scores, [LabelledFilm([], Facts(), rank) for rank in range(4)])

    assert 0.5 < compute_probabilities(scores[0], temperature)[0] < 0.9
