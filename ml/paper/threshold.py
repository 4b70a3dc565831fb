"""The `threshold` baseline: four learned thresholds on the fraction of bad words."""

from pathlib import Path

import numpy as np

from ml.encoding import NotTextError, decode_text
from ml.paper.films import FilmSplits, LabelledFilm, compute_rating_f1, get_rating_ranks
from ml.paper.inputs import extract_dialogue_words
from ml.paper.storage import Arrays, pack_words, save_model, unpack_words
from ml.scale import CERTIFICATES, RATINGS
from ml.scripts.script import Script
from ml.storage import ModelInfo
from ml.types import Estimate, Facts, TrainingInputError

CANDIDATE_THRESHOLD_COUNT = 100


class ThresholdModel:
    def __init__(self, info: ModelInfo, arrays: Arrays) -> None:
        self.info = info
        self.bad_words = frozenset(unpack_words(arrays["bad_words"]))
        self.thresholds = arrays["cuts"]
        self.probabilities = arrays["odds"].reshape(len(self.thresholds) + 1, len(RATINGS))

    def estimate(self, script: Script, facts: Facts) -> Estimate:
        fraction = compute_bad_word_fraction(extract_dialogue_words(script), self.bad_words)
        return Estimate(self.probabilities[np.searchsorted(self.thresholds, fraction)].tolist())


def read_bad_words(path: Path | None) -> frozenset[str]:
    """Parse one entry per line, with an optional " - definition" suffix. Phrases are skipped."""
    if path is None:
        raise TrainingInputError(
            "This model needs a list of bad words. Give --bad-words a text file."
        )
    try:
        lines = decode_text(path.read_bytes()).splitlines()
    except (OSError, NotTextError) as error:
        raise TrainingInputError(f"{path} is not a readable list of bad words: {error}") from error
    entries = (line.partition(" - ")[0].strip().lower() for line in lines)
    if bad_words := frozenset(filter(str.isalpha, entries)):
        return bad_words
    raise TrainingInputError(f"{path} lists no words. Put one on each line.")


def compute_bad_word_fraction(words: list[str], bad_words: frozenset[str]) -> float:
    return sum(map(bad_words.__contains__, words)) / max(len(words), 1)


def train_threshold(bad_words: frozenset[str], films: FilmSplits, output_directory: Path) -> None:
    def compute_fractions(split: list[LabelledFilm]) -> np.ndarray:
        return np.array([compute_bad_word_fraction(film.words, bad_words) for film in split])

    thresholds = _fit_thresholds(compute_fractions(films.train), films.train)
    # A bin's probabilities are the rating frequencies of its dev films, smoothed by one
    # pseudo-count that favours the bin's own rating, so that they are defined for an empty bin.
    rank_by_bin = np.minimum(np.arange(len(CERTIFICATES)), len(RATINGS) - 1)
    counts = 0.2 + 0.2 * np.eye(len(RATINGS))[rank_by_bin]
    bins = np.searchsorted(thresholds, compute_fractions(films.validation))
    np.add.at(counts, (bins, get_rating_ranks(films.validation)), 1)
    arrays = {
        "bad_words": pack_words(sorted(bad_words)),
        "cuts": thresholds,
        "odds": counts / counts.sum(1, keepdims=True),
    }
    save_model(output_directory, "threshold", arrays, films)


def _fit_thresholds(fractions: np.ndarray, films: list[LabelledFilm]) -> np.ndarray:
    """Initialize the thresholds at the class quantiles, then run coordinate ascent on F1."""
    actual = get_rating_ranks(films)
    counts = np.bincount([film.rank for film in films], minlength=len(CERTIFICATES))
    thresholds = np.quantile(fractions, counts.cumsum()[:-1] / len(films))
    candidates = np.unique(np.quantile(fractions, np.linspace(0, 1, CANDIDATE_THRESHOLD_COUNT + 1)))
    best_f1, improved = compute_rating_f1(actual, np.searchsorted(thresholds, fractions)), True
    while improved:
        improved = False
        for index in range(len(thresholds)):
            for candidate in candidates:
                trial = thresholds.copy()
                trial[index] = candidate
                if (np.diff(trial) < 0).any():
                    continue
                if (f1 := compute_rating_f1(actual, np.searchsorted(trial, fractions))) > best_f1:
                    thresholds, best_f1, improved = trial, f1, True
    return thresholds
