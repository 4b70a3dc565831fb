"""Fits the term scores of plot summaries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ml.manifest import ManifestRow
from ml.rater import features, plots
from ml.rater.features import GENRES, Vocabulary
from ml.rater.metadata import EncodedPlot
from ml.rater.network import CLASS_COUNT, TermScorer
from ml.scale import get_predictable_rank, get_tv_rank
from ml.scripts import Script
from ml.training.corpus import build_vocabulary, count_terms, track_progress
from ml.training.scoring import build_auxiliary_targets
from ml.training.sparse_ridge import Problem, fit_term_scorer

PAIR_WEIGHT = 0.6
# IMDb lists three genres at most, so these are predicted too, from rated and unrated plots alike.
PREDICTED_GENRES = ("family", "animation", "horror", "thriller", "comedy", "crime")


class PlotFit(NamedTuple):
    vocabulary: Vocabulary
    scorer: TermScorer
    encoded: list[EncodedPlot | None]  # by title, with out-of-fold scores
    feature_count: int


def get_training_rank(row: ManifestRow) -> int:
    """Return the rank of the certificate, else of a TV label, else -1."""
    if row.mpaa:
        return get_predictable_rank(row.mpaa)
    rank = get_tv_rank(row.other_certificate or "")
    return -1 if rank is None else rank


def fit_plots(rows: Sequence[ManifestRow], folds: np.ndarray) -> PlotFit:
    sentences = {
        index: plots.remove_names(plots.split_plot(row.plot))
        for index, row in enumerate(track_progress(rows, "Reading plots"))
        if row.plot
    }
    vocabulary = build_vocabulary([*sentences.values()] or [Script([""], [0])])
    texts = {index: vocabulary.encode_script(script) for index, script in sentences.items()}
    texts = {index: text for index, text in texts.items() if plots.is_usable_plot(text)}
    if not texts:
        empty_vocabulary = Vocabulary([""], vocabulary.groups[:1], vocabulary.pairs[:1])
        return PlotFit(empty_vocabulary, _build_empty_scorer(), [None] * len(rows), 1)
    log_counts, _ = count_terms(vocabulary, texts.values())
    term_weights = np.repeat([1, PAIR_WEIGHT], [len(vocabulary.words), len(vocabulary.pairs)])
    problems = _build_problems([rows[index] for index in texts])
    scorer, scores = fit_term_scorer(log_counts, term_weights, problems, folds[[*texts]])
    encoded: list[EncodedPlot | None] = [None] * len(rows)
    for (index, text), plot_scores in zip(texts.items(), scores, strict=True):
        plot_features = np.concatenate([plot_scores, plots.build_count_features(text)])
        encoded[index] = EncodedPlot(plot_features, len(text.ids))
    return PlotFit(vocabulary, scorer, encoded, len(plot_features))


def _build_empty_scorer() -> TermScorer:
    scorer = TermScorer(2, 2)
    scorer.rarity.zero_()
    scorer.weight.zero_()
    return scorer


def _build_problems(rows: Sequence[ManifestRow]) -> list[Problem]:
    facts = [row.build_facts(as_issued=True) for row in rows]
    eras = np.array([features.build_era_features(title) for title in facts])
    genres = np.array([features.build_genre_features(title) for title in facts])
    ranks = np.array([get_training_rank(row) for row in rows])[:, None]
    exceeds_rank = np.where(ranks >= 0, ranks > np.arange(CLASS_COUNT - 1), np.nan)
    topics, _, reasons = build_auxiliary_targets(rows)
    genre_targets = genres[:, [GENRES.index(name) for name in PREDICTED_GENRES]]
    return [
        (exceeds_rank, eras),
        # What the plot says beyond the genres.
        (exceeds_rank, np.hstack([eras, genres])),
        (reasons, eras[:, -1:]),
        (topics, eras[:, :0]),
        (np.where(genres[:, -1:], genre_targets, np.nan), eras[:, -1:]),
    ]
