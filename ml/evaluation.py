"""Evaluates a model on films with a known certificate. The results are JSON-serializable.

A *metric* is {"value", "low", "high"}: per cent, with a 95% interval. A *proportion* is a metric
that also has "count" and "of". An entry with no applicable films is None. `evaluate_model` returns:

    films, abstained, unreadable   counts; all other entries cover only the rated films
    as_issued      scores of all films, each by the standard of its own year
    today          scores of films from 1990 on, by today's standard, as the product rates them
        films, weighted_f1, macro_f1, accuracy   a count, then metrics
        confusion                                counts by [actual][predicted], in RATINGS' order
        calibration_error                        from 0 to 1
    safety         proportions by today's standard, under the keys of SAFETY_METRIC_LABELS
    topics         macro F1 metrics by topic, and their "mean"
    by_genre, by_decade   {name: {"films", "weighted_f1", "too_mild", "above_ceiling"}}: F1 as
                   issued; proportions with too low a rating or ceiling, by today's standard

`ModelInfo.figures` holds one such dict under each of its keys: "cross_validation" (subtitles of
the train and dev splits), "screenplays" (likewise) and "test". Any of them may be missing. Beside
them, "behaviour" holds what ml.training.checks describes, "bases" one such dict for each
combination of evidence, and "episodes" the result of `compute_episode_metrics`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from ml.manifest import ManifestRow
from ml.metrics import (
    bootstrap_metric,
    build_confusion_matrix,
    compute_calibration_error,
    compute_macro_f1,
    compute_proportion,
    compute_scores,
)
from ml.rating import STRONG_LANGUAGE, assess
from ml.scale import RATINGS, TOPICS, get_predictable_rank, get_tv_rank
from ml.scripts import UnreadableScript, read_file
from ml.types import Assessment, Model

# Certificates from this year on are close enough to today's standard to be compared with it.
MODERN_MIN_YEAR = 1990
MIN_GROUP_SIZE = 20
SAFETY_METRIC_LABELS = {
    "r_called_mild": "R films rated PG or G",
    "ceiling_covers": "Films whose ceiling covers the real rating",
    "quiet_r_below_r": "R films with no f-word whose ceiling is below R",
    "mild_clear_pg": f"G and PG films from {MODERN_MIN_YEAR} on that clear a PG limit",
    "pg13_clear_pg13": f"PG-13 films from {MODERN_MIN_YEAR} on that clear a PG-13 limit",
    "pg13_clear_pg": f"PG-13 films from {MODERN_MIN_YEAR} on that clear a PG limit",
    "r_clear_pg13": f"R films from {MODERN_MIN_YEAR} on that clear a PG-13 limit",
}
G, PG, PG13, R = range(len(RATINGS))


@dataclass(frozen=True)
class FilmResult:
    row: ManifestRow
    today: Assessment
    as_issued: Assessment


def evaluate_model(model: Model, rows: Iterable[ManifestRow]) -> dict[str, Any]:
    """Assess each row that has `mpaa` set, and compute the metrics."""
    certified = [row for row in rows if row.mpaa]
    progress = tqdm(certified, "Rating", unit="film", leave=False, disable=None)
    return compute_metrics([evaluate_row(model, row) for row in progress])


def evaluate_row(model: Model, row: ManifestRow) -> FilmResult:
    try:
        script = read_file(row.path, row.kind) if row.path else None
    except UnreadableScript as error:
        failed = Assessment("error", reason=str(error))
        return FilmResult(row, failed, failed)
    today = assess(model, script, row.build_facts())
    as_issued = assess(model, script, row.build_facts(as_issued=True)) if row.year else today
    return FilmResult(row, today, as_issued)


def compute_metrics(results: Sequence[FilmResult]) -> dict[str, Any]:
    rated = [result for result in results if result.today.rating and result.as_issued.rating]
    modern = [result for result in rated if is_modern(result.row)]
    unreadable_count = sum(result.today.status == "error" for result in results)
    return {
        "films": len(results),
        "abstained": len(results) - len(rated) - unreadable_count,
        "unreadable": unreadable_count,
        "as_issued": _compute_rating_metrics(rated, [result.as_issued for result in rated]),
        "today": _compute_rating_metrics(modern, [result.today for result in modern]),
        "safety": _compute_safety_metrics(rated),
        "topics": _compute_topic_metrics(rated),
        "by_genre": _compute_breakdown(rated, lambda row: row.genres),
        "by_decade": _compute_breakdown(
            rated, lambda row: [f"{row.year // 10}0s"] if row.year else []
        ),
    }


def compute_episode_metrics(results: Sequence[tuple[ManifestRow, Assessment]]) -> dict[str, Any]:
    """Compare each episode's assessment with the TV label of its series."""
    rated = [(row, assessment) for row, assessment in results if assessment.rating]
    actual = np.array([get_tv_rank(row.tv_rating or "") for row, _ in rated], int)
    rating = _get_ranks(assessment.rating for _, assessment in rated)
    ceiling = _get_ranks(assessment.ceiling for _, assessment in rated)
    cleared = {
        "Children's episodes that clear a PG limit": ceiling[actual == G] <= PG,
        "TV-PG episodes that clear a PG-13 limit": ceiling[actual == PG] <= PG13,
        "TV-MA episodes that clear a PG limit": ceiling[actual == R] <= PG,
        "TV-MA episodes that clear a PG-13 limit": ceiling[actual == R] <= PG13,
    }
    return {
        "episodes": len(results),
        "rated": compute_proportion([bool(assessment.rating) for _, assessment in results]),
        "weighted_f1": compute_scores(actual, rating)["weighted_f1"] if rated else None,
        "safety": {label: compute_proportion(flags) for label, flags in cleared.items()},
    }


def is_modern(row: ManifestRow) -> bool:
    return (row.year or MODERN_MIN_YEAR) >= MODERN_MIN_YEAR


def _get_ranks(ratings: Iterable[str | None]) -> np.ndarray:
    return np.array([get_predictable_rank(str(rating)) for rating in ratings], int)


def _compute_rating_metrics(
    results: Sequence[FilmResult], assessments: Sequence[Assessment]
) -> dict[str, Any] | None:
    if not results:
        return None
    actual = _get_ranks(result.row.mpaa for result in results)
    predicted = _get_ranks(assessment.rating for assessment in assessments)
    confidence = np.array([(film.probabilities or {})[str(film.rating)] for film in assessments])
    error = compute_calibration_error(confidence, actual == predicted)
    return {**compute_scores(actual, predicted), "calibration_error": error}


def _compute_safety_metrics(results: Sequence[FilmResult]) -> dict[str, Any]:
    actual = _get_ranks(result.row.mpaa for result in results)
    rating = _get_ranks(result.today.rating for result in results)
    ceiling = _get_ranks(result.today.ceiling for result in results)
    no_f_word = np.array([STRONG_LANGUAGE not in result.today.counts for result in results], bool)
    modern = np.array([is_modern(result.row) for result in results], bool)
    return {
        "r_called_mild": compute_proportion(rating[actual == R] <= PG),
        "ceiling_covers": compute_proportion(ceiling >= actual),
        "quiet_r_below_r": compute_proportion(ceiling[no_f_word & (actual == R)] < R),
        "mild_clear_pg": compute_proportion(ceiling[modern & (actual <= PG)] <= PG),
        "pg13_clear_pg13": compute_proportion(ceiling[modern & (actual == PG13)] <= PG13),
        "pg13_clear_pg": compute_proportion(ceiling[modern & (actual == PG13)] <= PG),
        "r_clear_pg13": compute_proportion(ceiling[modern & (actual == R)] <= PG13),
    }


def _compute_topic_metrics(results: Sequence[FilmResult]) -> dict[str, Any] | None:
    matrices = {}
    for topic in TOPICS:
        pairs = [
            (result.row.topics[topic], result.today.topics[topic])
            for result in results
            if topic in result.row.topics and result.today.topics and topic in result.today.topics
        ]
        if pairs:
            matrices[topic] = build_confusion_matrix(*zip(*pairs, strict=True))
    if not matrices:
        return None
    by_topic = {topic: bootstrap_metric(compute_macro_f1, matrices[topic]) for topic in matrices}
    return {**by_topic, "mean": bootstrap_metric(compute_macro_f1, *matrices.values())}


def _compute_breakdown(
    results: Sequence[FilmResult], get_group_names: Callable[[ManifestRow], Sequence[str]]
) -> dict[str, Any]:
    groups = defaultdict(list)
    for result in results:
        for name in get_group_names(result.row):
            groups[name].append(result)
    return {
        name: _compute_group_metrics(group)
        for name, group in sorted(groups.items())
        if len(group) >= MIN_GROUP_SIZE
    }


def _compute_group_metrics(results: Sequence[FilmResult]) -> dict[str, Any]:
    actual = _get_ranks(result.row.mpaa for result in results)
    as_issued = _get_ranks(result.as_issued.rating for result in results)
    rating = _get_ranks(result.today.rating for result in results)
    ceiling = _get_ranks(result.today.ceiling for result in results)
    return {
        "films": len(results),
        "weighted_f1": compute_scores(actual, as_issued)["weighted_f1"],
        "too_mild": compute_proportion(rating < actual),
        "above_ceiling": compute_proportion(ceiling < actual),
    }
