"""Fits the head for episodes on top of a finished film model, keeping each series in one fold."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ml.evaluation import compute_episode_metrics
from ml.manifest import ManifestRow
from ml.rater.episodes import EPISODE_RISKS, EpisodeHead
from ml.rater.network import CLASS_COUNT, SEVERITY_FEATURE_COUNT
from ml.rater.serving import Rater, build_inputs
from ml.rating import build_assessment
from ml.scale import get_tv_rank
from ml.training.corpus import count_terms, read_usable_scripts
from ml.training.fitting import fit_ordinal_regression
from ml.training.scoring import SCORE_COUNT
from ml.training.sparse_ridge import FOLD_COUNT, assign_folds
from ml.types import Assessment, Estimate

MIN_SERIES = 20
SERIES_EXPONENT = 0.5
# L2 penalties on the film model's outputs, the word groups, the genres and the intercept.
PENALTIES = (2.0, 6.0, 0.7, 0.05)


class EpisodeFit(NamedTuple):
    head: EpisodeHead
    figures: dict[str, Any]


def fit_episodes(rater: Rater, rows: Sequence[ManifestRow], seed: int) -> EpisodeFit | None:
    """Return None if `rows` has labelled episodes of fewer than MIN_SERIES series."""
    labelled = [
        row
        for row in rows
        if row.kind == "episode" and row.path and get_tv_rank(row.tv_rating or "") is not None
    ]
    if len({row.series or row.imdb_id for row in labelled}) < MIN_SERIES:
        return None
    usable_rows, scripts, analyses = zip(*read_usable_scripts(labelled), strict=True)
    ranks = np.array([get_tv_rank(row.tv_rating) for row in usable_rows])
    series_keys = [row.series or row.imdb_id for row in usable_rows]
    folds, series_sizes = assign_folds(series_keys, seed), Counter(series_keys)
    vocabulary, facts = rater.vocabulary, [row.build_facts() for row in usable_rows]
    log_counts, group_counts = count_terms(vocabulary, map(vocabulary.encode_script, scripts))
    film_scores = [
        rater.network.scorer(torch.from_numpy(row.indices), torch.from_numpy(row.data))
        for row in log_counts
    ]
    kinds = [script.kind for script in scripts]
    inputs = build_inputs(torch.stack(film_scores), group_counts, facts, kinds)

    film_logits = rater.network.heads.compute_logits(inputs)
    features = EpisodeHead.build_features(inputs, film_logits, [one.year for one in facts])
    # A label belongs to a whole series, so more episodes of it add less than more series.
    weights = np.array([series_sizes[key] for key in series_keys]) ** -SERIES_EXPONENT

    probabilities = np.zeros((len(ranks), CLASS_COUNT))
    # No series is in the last fold, so its fit is the final one.
    for fold in range(FOLD_COUNT + 1):
        head = _fit_head(features, inputs.genres, ranks, weights * (folds != fold))
        probabilities[folds == fold] = head(features, inputs.genres).numpy()[folds == fold]

    assessments = {}
    for index, row in enumerate(usable_rows):
        estimate = Estimate(probabilities[index].tolist(), ceiling_risks=EPISODE_RISKS)
        assessments[id(row)] = build_assessment(estimate, analyses[index], facts[index])
    results = [(row, assessments.get(id(row), Assessment("error"))) for row in labelled]
    return EpisodeFit(head, compute_episode_metrics(results))


def _fit_head(
    features: torch.Tensor, genres: torch.Tensor, ranks: np.ndarray, weights: np.ndarray
) -> EpisodeHead:
    head = EpisodeHead(SCORE_COUNT)
    head.mean.copy_(features.mean(0))
    head.std.copy_(features.std(0).clamp(min=0.01))
    sizes = [features.shape[1] - SEVERITY_FEATURE_COUNT, SEVERITY_FEATURE_COUNT, genres.shape[1], 1]
    penalty = np.repeat(PENALTIES, sizes)[:, None]
    bounds = np.full(head.weight.shape[1:], -np.inf)
    # A harsh word can only raise the rating.
    bounds[sizes[0] : features.shape[1]] = 0
    for weight, flags in zip(head.weight, (genres * 0, genres), strict=True):
        design = head.build_design_matrix(features, flags).double().numpy()
        weight.copy_(
            fit_ordinal_regression(design, ranks, penalty, bounds, row_weights=weights[:, None])
        )
    return head
