"""Computes the report's statistics."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ml.manifest import ManifestRow
from ml.metrics import compute_scores
from ml.paper.films import iter_readable_scripts
from ml.paper.inputs import build_emotion_vector, extract_dialogue_words
from ml.paper.neural import NeuralModel
from ml.scale import RATINGS, get_predictable_rank
from ml.types import Model

TOP_WORD_COUNT = 10
MAX_GENRES = 30


@dataclass(frozen=True)
class FilmAnalysis:
    """One film's features and the model's raw prediction, without the rules in ml.rating."""

    genres: tuple[str, ...]
    actual: int
    predicted: int
    words: Counter[str]
    emotions: np.ndarray
    attention: Counter[str]  # summed over each word's uses; empty for a model that has none


def analyse_films(model: Model, rows: Sequence[ManifestRow]) -> Iterator[FilmAnalysis]:
    for row, script in iter_readable_scripts(rows):
        words = extract_dialogue_words(script)
        attention: Any = Counter()
        weights = model.compute_attention(words) if isinstance(model, NeuralModel) else ()
        for word, weight in weights:
            attention[word] += weight
        estimate = model.estimate(script, row.build_facts(as_issued=True))
        predicted = int(np.argmax(estimate.probabilities))
        actual = get_predictable_rank(str(row.mpaa))
        genres, emotions = _normalize_genres(row), build_emotion_vector(words)
        yield FilmAnalysis(genres, actual, predicted, Counter(words), emotions, attention)


def count_ratings_by_genre(rows: Sequence[ManifestRow]) -> dict[str, np.ndarray]:
    """Return film counts by rating for the MAX_GENRES most frequent genres, in that order."""
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(RATINGS), int))
    for row in rows:
        for genre in _normalize_genres(row):
            counts[genre][get_predictable_rank(str(row.mpaa))] += 1
    return dict(sorted(counts.items(), key=lambda item: -item[1].sum())[:MAX_GENRES])


def compute_overall_scores(analyses: Sequence[FilmAnalysis]) -> dict[str, Any]:
    return compute_scores([film.actual for film in analyses], [film.predicted for film in analyses])


def compute_f1_by_genre(analyses: Sequence[FilmAnalysis]) -> dict[str, float]:
    """Return the weighted F1 of each genre, keyed by "<genre> (<film count>)"."""
    film_counts = Counter(genre for film in analyses for genre in film.genres)
    f1 = {}
    for genre, film_count in film_counts.most_common(MAX_GENRES):
        films = [film for film in analyses if genre in film.genres]
        f1[f"{genre} ({film_count})"] = compute_overall_scores(films)["weighted_f1"]["value"]
    return f1


def compute_mean_emotions(analyses: Sequence[FilmAnalysis]) -> np.ndarray:
    """Return means indexed by [is_incorrect, actual rating, emotion]; NaN for empty cells."""
    means = np.full((2, len(RATINGS), len(analyses[0].emotions)), np.nan)
    for is_incorrect, actual in np.ndindex(2, len(RATINGS)):
        films = [film for film in analyses if film.actual == actual]
        films = [film for film in films if (film.predicted != actual) == is_incorrect]
        if films:
            means[is_incorrect, actual] = np.mean([film.emotions for film in films], axis=0)
    return means


def get_top_attention_words(analyses: Sequence[FilmAnalysis]) -> dict[str, list[list[str]]]:
    """Return the top words by correctness ("right" or "wrong") and predicted rating."""
    if not any(film.attention for film in analyses):
        return {}
    totals: dict[str, list[Counter[str]]] = {
        correctness: [Counter() for _ in RATINGS] for correctness in ("right", "wrong")
    }
    for film in analyses:
        correctness = "right" if film.predicted == film.actual else "wrong"
        totals[correctness][film.predicted].update(film.attention)
    return {key: list(map(_get_top_words, by_rating)) for key, by_rating in totals.items()}


def summarize_bad_words(
    analyses: Sequence[FilmAnalysis], is_bad_word: Callable[[str], object]
) -> tuple[list[list[str]], dict[str, float]]:
    """Return each actual rating's most frequent bad words, and their percentage of its words."""
    words: list[Counter[str]] = [Counter() for _ in RATINGS]
    for film in analyses:
        words[film.actual].update(film.words)
    bad_word_counts = [
        Counter({word: counts[word] for word in filter(is_bad_word, counts)}) for counts in words
    ]
    percentages = {
        rating: 100 * bad_word_counts[rank].total() / words[rank].total()
        for rank, rating in enumerate(RATINGS)
        if words[rank]
    }
    return list(map(_get_top_words, bad_word_counts)), percentages


def _get_top_words(weights: Counter[str]) -> list[str]:
    return [word for word, _ in weights.most_common(TOP_WORD_COUNT)]


def _normalize_genres(row: ManifestRow) -> tuple[str, ...]:
    return tuple({genre.title(): None for genre in row.genres})
