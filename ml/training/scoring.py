"""Fits the term scores by dual ridge regression, which has closed-form leave-one-out scores."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ml.manifest import KIDS_IN_MIND_TOPICS, ManifestRow
from ml.rater import features
from ml.rater.network import TermScorer
from ml.rater.reasons import REASON_PATTERNS, build_reason_flags
from ml.scale import RATINGS, TOPICS
from ml.training.corpus import Corpus

RIDGE_PENALTY = 0.5
# The topics' scores come first, in their order.
SCORE_COUNT = len(TOPICS) + len(KIDS_IN_MIND_TOPICS) + len(REASON_PATTERNS) + len(RATINGS) - 1 + 1


class DualRidge:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        films = corpus.log_counts[corpus.is_primary]
        document_frequency = np.bincount(films.indices, minlength=films.shape[1])
        self.idf = (1 + np.log((1 + films.shape[0]) / (1 + document_frequency))).astype(np.float16)
        values = corpus.log_counts * self.idf.astype(np.float32)
        norms = np.sqrt((values * values).sum(axis=1))
        self.min_norm = max(float(np.quantile(norms, 0.01)), 1)
        norms = norms.clip(min=self.min_norm)
        self.vectors = (values / norms[:, None]).tocsc()
        self.log_norms = torch.from_numpy(np.log(norms))[:, None]
        self.gram = _compute_gram_matrix(self.vectors)

        # The era and the f-word counts are covariates in the rating regression, so that the term
        # weights fit only the residual.
        severity = features.build_severity_features(corpus.group_counts)
        f_words = severity[:, [features.F_WORD, *range(-len(features.F_WORD_THRESHOLDS), 0)]]
        eras = [features.build_era_features(row.build_facts(as_issued=True)) for row in corpus.rows]
        intercept = np.full((len(corpus.rows), 1), 3.0)  # large, so that it is barely penalised
        exceeds_rank = corpus.ratings[:, None] > np.arange(len(RATINGS) - 1)
        self.problems = [
            *((targets, intercept) for targets in build_auxiliary_targets(corpus.rows)),
            (exceeds_rank.astype(float), np.hstack([intercept, f_words, eras])),
        ]

    def fit_scores(self, is_training: np.ndarray) -> tuple[Tensor, Tensor]:
        """Fit on the scripts selected by the `is_training` mask.

        Returns the leave-one-film-out scores [script, SCORE_COUNT] and the dual weights
        [script, SCORE_COUNT - 1].
        """
        fitted = [self._solve_problem(is_training, *problem) for problem in self.problems]
        scores, duals = zip(*fitted, strict=True)
        return torch.cat([*scores, self.log_norms], 1), torch.cat(duals, 1)

    def populate_scorer(self, scorer: TermScorer, duals: Tensor) -> None:
        scorer.rarity.copy_(torch.from_numpy(self.idf))
        scorer.shortest.fill_(self.min_norm)
        scorer.weight.copy_(torch.from_numpy(self.vectors.T @ duals.numpy()))

    def _solve_problem(
        self, is_training: np.ndarray, targets: np.ndarray, covariates: np.ndarray
    ) -> tuple[Tensor, Tensor]:
        is_labelled = ~np.isnan(targets).any(axis=1)
        films = np.flatnonzero(is_training & self.corpus.is_primary & is_labelled)
        duals = torch.zeros(targets.shape)
        if len(films) < 2:
            return duals, duals
        film_indices = torch.from_numpy(films)
        gram = self.gram[:, film_indices]
        film_covariates = torch.from_numpy(covariates[films]).float()
        system = gram[film_indices] + film_covariates @ film_covariates.T
        system += RIDGE_PENALTY * torch.eye(len(films))
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(system))
        duals[film_indices] = inverse @ torch.from_numpy(targets[films]).float()
        scores = gram @ duals[film_indices]

        # Subtract each film's own contribution from the scores of all of its scripts.
        primary_indices = torch.from_numpy(self.corpus.primary_indices)
        is_in_sample = torch.isin(primary_indices, film_indices)
        own_indices = torch.searchsorted(film_indices, primary_indices[is_in_sample])
        products = (gram[is_in_sample] * inverse[own_indices]).sum(1)
        contribution = products / inverse.diagonal()[own_indices]
        scores[is_in_sample] -= contribution[:, None] * duals[film_indices[own_indices]]
        return scores, duals


def build_auxiliary_targets(rows: Sequence[ManifestRow]) -> list[np.ndarray]:
    """Return the labels that only some films have, with NaN for missing values."""
    topics = [[row.topics.get(topic, np.nan) for topic in TOPICS] for row in rows]
    reviews = [[row.kids_in_mind.get(name, np.nan) for name in KIDS_IN_MIND_TOPICS] for row in rows]
    no_reason = [np.nan] * len(REASON_PATTERNS)
    reasons = [
        build_reason_flags(row.rating_reason) if row.rating_reason else no_reason for row in rows
    ]
    return [np.array(labels, float) for labels in (topics, reviews, reasons)]


def _compute_gram_matrix(vectors: sparse.csc_array) -> Tensor:
    """Return the dot products of all rows. Dense blocks are faster than a sparse product."""
    gram = torch.zeros(vectors.shape[0], vectors.shape[0])
    for start in range(0, vectors.shape[1], 4096):
        block = torch.from_numpy(vectors[:, start : start + 4096].toarray())
        gram.addmm_(block, block.T)
    return gram
