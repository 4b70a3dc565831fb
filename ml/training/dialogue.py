"""Fits the dialogue model: cross-validation, out-of-fold calibration, then a final fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ml.evaluation import FilmResult, compute_metrics
from ml.manifest import ManifestRow
from ml.metrics import compute_proportion
from ml.rater.metadata import DialogueEstimate
from ml.rater.network import CLASS_COUNT, HeadInputs, Heads, RaterNetwork
from ml.rater.serving import Rater, apply_dialogue_era, build_inputs
from ml.rating import ScriptAnalysis, build_assessment
from ml.scripts import Script
from ml.storage import ModelInfo
from ml.training.checks import run_perturbations
from ml.training.corpus import Corpus, read_corpus, track_progress
from ml.training.fitting import build_topic_targets, fit_calibration, fit_heads
from ml.training.scoring import SCORE_COUNT, DualRidge
from ml.training.sparse_ridge import FOLD_COUNT


@dataclass(frozen=True)
class FoldFit:
    """A model fitted on a subset of the corpus."""

    held_out: np.ndarray  # boolean mask of the scripts excluded from training
    inputs: HeadInputs  # for every script, with its own era
    duals: Tensor
    heads: Heads


class HeldOutScript(NamedTuple):
    """A script's estimates by a model that never saw its film."""

    row: ManifestRow
    analysis: ScriptAnalysis
    today: DialogueEstimate
    as_issued: DialogueEstimate

    def build_result(self) -> FilmResult:
        """Return the result from the dialogue alone."""
        facts = self.row.build_facts(), self.row.build_facts(as_issued=True)
        today, as_issued = (
            build_assessment(apply_dialogue_era(estimate, title), self.analysis, title)
            for estimate, title in zip((self.today, self.as_issued), facts, strict=True)
        )
        return FilmResult(self.row, today, as_issued)


class DialogueFit(NamedTuple):
    rater: Rater
    film_count: int
    subtitles: list[HeldOutScript]  # one for each film that has subtitles
    figures: dict[str, Any]


def fit_dialogue(rows: Sequence[ManifestRow], epochs: int, seed: int) -> DialogueFit:
    corpus = read_corpus(rows)
    ridge = DualRidge(corpus)
    folds, final = cross_validate(ridge, epochs, seed)
    held_out = _estimate_held_out(ridge, folds)
    figures = _compute_corpus_metrics(corpus, [script.build_result() for script in held_out])
    figures["behaviour"] |= _run_fold_checks(ridge, folds[0])
    subtitles = list(compress(held_out, corpus.is_primary & ~corpus.is_screenplay))
    return DialogueFit(build_rater(ridge, final), int(corpus.is_primary.sum()), subtitles, figures)


def estimate_script(
    rater: Rater, row: ManifestRow, script: Script, analysis: ScriptAnalysis
) -> HeldOutScript:
    today = rater.estimate_dialogue(script, row.build_facts())
    as_issued = rater.estimate_dialogue(script, row.build_facts(as_issued=True))
    return HeldOutScript(row, analysis, today, as_issued)


def cross_validate(ridge: DualRidge, epochs: int, seed: int) -> tuple[list[FoldFit], FoldFit]:
    """Return a calibrated fit for each fold, and one on all films."""
    corpus = ridge.corpus
    torch.manual_seed(seed)
    # Stratify the folds by rating, and keep all of a film's scripts in one fold.
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(corpus.is_primary))
    fold_indices = np.zeros(len(corpus.rows), int)
    by_rating = shuffled[np.argsort(corpus.ratings[shuffled], kind="stable")]
    fold_indices[by_rating] = np.arange(len(by_rating)) % FOLD_COUNT
    fold_indices = fold_indices[corpus.primary_indices]
    # No film is in the last fold, so its fit is the final one.
    fits = [
        _fit_fold(ridge, fold_indices == fold, epochs)
        for fold in track_progress(range(FOLD_COUNT + 1), "Fitting")
    ]

    logits = torch.empty(len(corpus.rows), CLASS_COUNT)
    for fit in fits[:-1]:
        held_out = torch.from_numpy(fit.held_out)
        logits[held_out] = fit.heads.compute_logits(fit.inputs.select_rows(held_out))
    ratings = torch.from_numpy(corpus.ratings)
    for fit in fits:
        is_training, is_screenplay = torch.from_numpy(~fit.held_out), fit.inputs.is_screenplay
        fit.heads.subtitles, fit.heads.screenplays = (
            fit_calibration(logits[rows], fit.inputs.action[rows], ratings[rows])
            for rows in (is_training & ~is_screenplay, is_training & is_screenplay)
        )
    return fits[:-1], fits[-1]


def build_rater(ridge: DualRidge, fit: FoldFit) -> Rater:
    network = RaterNetwork(len(ridge.corpus.vocabulary), SCORE_COUNT)
    network.heads = fit.heads
    ridge.populate_scorer(network.scorer, fit.duals)
    return Rater(ModelInfo("unsaved", ""), ridge.corpus.vocabulary, network)


def _estimate_held_out(ridge: DualRidge, folds: Sequence[FoldFit]) -> list[HeldOutScript]:
    corpus, results = ridge.corpus, {}
    for fit in track_progress(folds, "Cross-validating"):
        rater = build_rater(ridge, fit)
        for index in np.flatnonzero(fit.held_out).tolist():
            results[index] = estimate_script(
                rater, corpus.rows[index], corpus.scripts[index], corpus.analyses[index]
            )
    return [results[index] for index in range(len(corpus.rows))]


def _fit_fold(ridge: DualRidge, held_out: np.ndarray, epochs: int) -> FoldFit:
    corpus = ridge.corpus
    scores, duals = ridge.fit_scores(~held_out)
    facts = [row.build_facts(as_issued=True) for row in corpus.rows]
    kinds = [script.kind for script in corpus.scripts]
    inputs = build_inputs(scores, corpus.group_counts, facts, kinds)
    topics = build_topic_targets(corpus.rows)
    rows = torch.from_numpy(~held_out & corpus.is_primary)
    ratings = torch.from_numpy(corpus.ratings)
    heads = fit_heads(inputs.select_rows(rows), ratings[rows], topics[rows], epochs)
    return FoldFit(held_out, inputs, duals, heads)


def _compute_corpus_metrics(corpus: Corpus, results: Sequence[FilmResult]) -> dict[str, Any]:
    screenplays = corpus.is_screenplay
    subsets = {"cross_validation": corpus.is_primary & ~screenplays, "screenplays": screenplays}
    metrics = {
        name: compute_metrics(list(compress(results, mask)))
        for name, mask in subsets.items()
        if mask.any()
    }
    agreements = [
        results[index].today.rating == results[corpus.primary_indices[index]].today.rating
        for index in np.flatnonzero(~corpus.is_primary & ~screenplays).tolist()
    ]
    return {**metrics, "behaviour": {"copies_agree": compute_proportion(agreements)}}


def _run_fold_checks(ridge: DualRidge, fit: FoldFit) -> dict[str, Any]:
    corpus = ridge.corpus
    held_out_indices = np.flatnonzero(fit.held_out & corpus.is_primary & ~corpus.is_screenplay)
    held_out = [(corpus.scripts[i], corpus.rows[i].build_facts()) for i in held_out_indices]
    return run_perturbations(build_rater(ridge, fit), held_out)
