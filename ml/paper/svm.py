"""The `svm` baseline: a linear SVM on unigrams, bigrams, genres, directors and emotions."""

from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from tqdm import tqdm

from ml.paper.calibration import compute_probabilities, fit_temperature
from ml.paper.films import FilmSplits, LabelledFilm, compute_rating_f1, get_rating_ranks
from ml.paper.inputs import build_emotion_vector, build_genre_vector, extract_dialogue_words
from ml.paper.storage import Arrays, save_model
from ml.scale import RATINGS
from ml.scripts.script import Script
from ml.storage import ModelInfo
from ml.types import Estimate, Facts

C_GRID = (1, 10, 100, 1000)
# Terms are hashed, since the corpus has three million different bigrams.
TERM_HASHER = FeatureHasher(2**22, input_type="string", alternate_sign=False)
DIRECTOR_HASHER = FeatureHasher(2**16, input_type="string", alternate_sign=False)
MIN_FILMS_PER_TERM = 3
# The text vector has unit norm. Unscaled, the other features would dominate it.
AUXILIARY_WEIGHT = 0.1
ABSENT_CLASS_SCORE = -10.0  # for a rating that is absent from the training set


class SvmModel:
    def __init__(self, info: ModelInfo, arrays: Arrays) -> None:
        self.info = info
        self.features = SvmFeatureExtractor(arrays["terms"], arrays["idf"])
        self.weights, self.bias = arrays["weights"], arrays["bias"]
        self.temperature = arrays["temperature"]

    def estimate(self, script: Script, facts: Facts) -> Estimate:
        film = [LabelledFilm(extract_dialogue_words(script), facts, rank=0)]
        scores = self.features(film, _count_terms(film)) @ self.weights + self.bias
        return Estimate(compute_probabilities(scores[0], self.temperature))


class SvmFeatureExtractor:
    """Concatenates the selected terms' TF-IDF with genre, director and emotion features."""

    def __init__(self, terms: np.ndarray, idf: np.ndarray) -> None:
        self.projection = sparse.csr_array(
            (idf, (terms, np.arange(len(terms), dtype=np.int32))),
            (TERM_HASHER.n_features, len(terms)),
        )

    def __call__(self, films: list[LabelledFilm], counts: sparse.csr_array) -> sparse.csr_array:
        text = normalize(counts @ self.projection)
        names = (map(str.casefold, film.facts.directors) for film in films)
        directors = AUXILIARY_WEIGHT * DIRECTOR_HASHER.transform(names)
        genres = [build_genre_vector(film.facts.genres) for film in films]
        auxiliary = np.hstack([genres, [build_emotion_vector(film.words) for film in films]])
        return sparse.hstack([text, directors, AUXILIARY_WEIGHT * auxiliary], format="csr")


def train_svm(films: FilmSplits, output_directory: Path, seed: int) -> None:
    counts = _count_terms(films.train)
    document_frequency = np.bincount(counts.indices, minlength=TERM_HASHER.n_features)
    min_film_count = min(MIN_FILMS_PER_TERM, int(document_frequency.max()))
    terms = np.flatnonzero(document_frequency >= min_film_count).astype(np.int32)
    idf = (np.log((1 + len(films.train)) / (1 + document_frequency[terms])) + 1).astype(np.float32)
    features = SvmFeatureExtractor(terms, idf)
    inputs = features(films.train, counts)
    validation_inputs = features(films.validation, _count_terms(films.validation))
    ranks, validation_ranks = get_rating_ranks(films.train), get_rating_ranks(films.validation)

    fits = {c: _fit_svm(inputs, ranks, c, seed) for c in tqdm(C_GRID, desc="C")}
    scores = {c: validation_inputs @ weights + bias for c, (weights, bias) in fits.items()}
    f1 = {c: compute_rating_f1(validation_ranks, scores[c].argmax(1)) for c in C_GRID}
    best_c = max(C_GRID, key=f1.__getitem__)
    weights, bias = fits[best_c]
    arrays = {"terms": terms, "idf": idf, "weights": weights, "bias": bias}
    arrays["temperature"] = fit_temperature(scores[best_c], films.dev)
    save_model(output_directory, "svm", arrays, films, C=best_c, dev_f1_by_C=f1)


def _count_terms(films: list[LabelledFilm]) -> sparse.csr_array:
    """Return the log counts of unigrams and bigrams."""
    terms = (chain(film.words, map(" ".join, pairwise(film.words))) for film in films)
    return sparse.csr_array(TERM_HASHER.transform(terms)).log1p()


def _fit_svm(
    inputs: sparse.csr_array, ranks: np.ndarray, c: int, seed: int
) -> tuple[np.ndarray, ...]:
    """Return the weights (features, ratings) and the bias (ratings)."""
    svm = LinearSVC(C=c, dual=True, tol=1e-2, random_state=seed).fit(inputs, ranks)
    # A binary SVM has one row of weights: that of the second class, negated for the first.
    sign = np.array([-1, 1]) if len(svm.classes_) == 2 else 1
    weights = np.zeros((inputs.shape[1], len(RATINGS)), np.float32)
    bias = np.full(len(RATINGS), ABSENT_CLASS_SCORE, np.float32)
    weights[:, svm.classes_] = svm.coef_.T * sign
    bias[svm.classes_] = svm.intercept_ * sign
    return weights, bias
