"""Trains the shipped model: dialogue first, then episodes, then plots and certificates."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from ml.manifest import ManifestRow
from ml.rater.weights import serialize_weights
from ml.storage import write_model_directory
from ml.training.corpus import get_film_key, read_usable_scripts
from ml.training.dialogue import estimate_script, fit_dialogue
from ml.training.episodes import fit_episodes
from ml.training.evidence_metrics import HeldOutEvaluator, compute_unrated_metrics
from ml.training.fitting import EPOCHS
from ml.training.metadata import MIN_TITLES, fit_metadata
from ml.training.plots import fit_plots, get_training_rank
from ml.training.scoring import SCORE_COUNT
from ml.training.sparse_ridge import assign_folds
from ml.types import TrainingOptions


def train_rater(
    name: str, rows: Sequence[ManifestRow], output_directory: Path, options: TrainingOptions
) -> None:
    if options.preset or options.embeddings or options.bad_words:
        tqdm.write("This model uses no preset, word vectors or word list, so they are ignored.")
    epochs = options.epochs or EPOCHS
    rater, film_count, subtitles, figures = fit_dialogue(rows, epochs, options.seed)
    films = [row for row in rows if row.kind != "episode"]
    unrated_rows = [row for row in films if row.path and not row.mpaa]
    unrated = [estimate_script(rater, *one) for one in read_usable_scripts(unrated_rows)]
    figures["behaviour"] |= compute_unrated_metrics([one.build_result() for one in unrated])

    evidence = []
    if episodes := fit_episodes(rater, rows, options.seed):
        rater, figures["episodes"] = replace(rater, episodes=episodes.head), episodes.figures
        evidence.append("episodes")

    titles = select_titles(films)
    if sum(get_training_rank(row) >= 0 for row in titles) >= MIN_TITLES:
        folds = assign_folds(map(get_film_key, titles), options.seed)
        plots = fit_plots(titles, folds)
        indices = {get_film_key(row): index for index, row in enumerate(titles)}
        scripts = {
            indices[key]: one
            for one in subtitles + unrated
            if (key := get_film_key(one.row)) in indices
        }
        dialogue = {index: one.as_issued.estimate.probabilities for index, one in scripts.items()}
        fit = fit_metadata(titles, folds, plots, dialogue, epochs, options.seed)
        rater = replace(rater, metadata=fit.rater)
        evaluator = HeldOutEvaluator(titles, folds, plots.encoded, scripts, fit.fold_raters)
        figures["bases"] = evaluator.compute_basis_metrics(subtitles)
        figures["evidence"] = evaluator.compute_limit_metrics(unrated)
        evidence += ["plot"] * any(plots.encoded)
        evidence += ["certificates"] * any(fit.rater.certificates.keys)

    config = {"scores": SCORE_COUNT, "epochs": epochs, "seed": options.seed, "evidence": evidence}
    weights = serialize_weights(rater)
    write_model_directory(
        output_directory, name, weights, calibrated_on=film_count, config=config, figures=figures
    )


def select_titles(rows: Sequence[ManifestRow]) -> list[ManifestRow]:
    """Return the first row of each title that has a plot or certificates."""
    titles: dict[object, ManifestRow] = {}
    for row in rows:
        if row.plot or row.certificates:
            titles.setdefault(get_film_key(row), row)
    return list(titles.values())
