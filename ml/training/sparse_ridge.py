"""Fits a TermScorer by conjugate gradients, for corpora too large for a Gram matrix."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from scipy import sparse

from ml.rater.network import TermScorer
from ml.training.corpus import track_progress

FOLD_COUNT = 5
ITERATION_COUNT = 12
RIDGE_PENALTY = 1.0

# Targets [document, target], with NaN where unlabelled, and covariates that are regressed out.
type Problem = tuple[np.ndarray, np.ndarray]


def assign_folds(keys: Iterable[object], seed: int) -> np.ndarray:
    """Return a fold for each key; equal keys share one."""
    return np.array([zlib.crc32(str(key).encode(), seed) % FOLD_COUNT for key in keys], int)


def fit_term_scorer(
    log_counts: sparse.csr_array,
    term_weights: np.ndarray,
    problems: Sequence[Problem],
    folds: np.ndarray,
) -> tuple[TermScorer, np.ndarray]:
    """Return a scorer fitted on every document, and each document's out-of-fold scores."""
    frequency = np.bincount(log_counts.indices, minlength=log_counts.shape[1])
    idf = (term_weights * (1 + np.log((1 + len(folds)) / (1 + frequency)))).astype(np.float16)
    values = (log_counts * idf.astype(np.float32)).tocsr()
    norms = np.sqrt((values * values).sum(axis=1))
    min_norm = max(float(np.quantile(norms, 0.05)), 1)
    norms = norms.clip(min=min_norm)
    vectors = (values / norms[:, None]).tocsr()

    def fit_weights(is_training: np.ndarray) -> np.ndarray:
        return np.hstack([_solve_ridge(vectors, is_training, *problem) for problem in problems])

    weights = fit_weights(folds >= 0)
    scores = np.zeros((len(folds), weights.shape[1]), np.float32)
    for fold in track_progress(range(FOLD_COUNT), "Scoring terms"):
        scores[folds == fold] = vectors[folds == fold] @ fit_weights(folds != fold)
    scorer = TermScorer(len(idf), weights.shape[1] + 1)
    scorer.rarity.copy_(torch.from_numpy(idf))
    scorer.weight.copy_(torch.from_numpy(weights))
    scorer.shortest.fill_(min_norm)
    return scorer, np.column_stack([scores, np.log(norms)])


def _solve_ridge(
    vectors: sparse.csr_array, is_training: np.ndarray, targets: np.ndarray, covariates: np.ndarray
) -> np.ndarray:
    rows = is_training & ~np.isnan(targets).any(axis=1)
    if rows.sum() < 2:
        return np.zeros((vectors.shape[1], targets.shape[1]), np.float32)
    design = vectors[rows]
    nuisance = np.column_stack([covariates[rows], np.ones(rows.sum())]).astype(np.float32)
    inverse = np.linalg.pinv(nuisance)

    def regress_out(matrix: np.ndarray) -> np.ndarray:
        return matrix - nuisance @ (inverse @ matrix)

    # scipy's solvers take one target at a time; solving all at once shares each sparse product.
    direction = residual = regress_out(targets[rows].astype(np.float32))
    duals, error = np.zeros_like(residual), (residual**2).sum(0) + 1e-12
    for _ in range(ITERATION_COUNT):
        product = regress_out(design @ (design.T @ direction)) + RIDGE_PENALTY * direction
        step = error / ((direction * product).sum(0) + 1e-12)
        duals, residual = duals + step * direction, residual - step * product
        error, previous_error = (residual**2).sum(0) + 1e-12, error
        direction = residual + error / previous_error * direction
    return design.T @ duals
