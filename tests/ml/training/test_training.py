import json
import random

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from sklearn.metrics import f1_score

from ml import metrics
from ml.commands import evaluate, train
from ml.manifest import read_manifest
from ml.model import load_model
from ml.rating import assess
from ml.scripts import read_file
from ml.storage import read_info
from ml.training.corpus import read_corpus
from ml.training.scoring import DualRidge
from tests.ml.factories import NEUTRAL_LINES, format_srt, make_timed_script

MARKER_LINES = {
    "PG": ["The puppy found a rainbow.", "Grandma baked a pie for us."],
    "R": ["The gangster buried another witness.", "Nobody leaves this cellar alive."],
}
FILM_COUNT = 24


@pytest.fixture(scope="module")
def corpus_directory(tmp_path_factory):
    corpus_directory = tmp_path_factory.mktemp("films")
    rng = random.Random(0)
    rows = []
    for index in range(FILM_COUNT):
        rating = ("PG", "R")[index % 2]
        lines = [rng.choice(NEUTRAL_LINES + MARKER_LINES[rating]) for _ in range(250)]
        (corpus_directory / f"{index}.srt").write_text(
            format_srt(make_timed_script([f"Take {'x' * index}.", *lines]))
        )
        rows.append(f"{index}.srt,{rating},{'test' if index >= FILM_COUNT - 4 else 'train'}\n")
    (corpus_directory / "films.csv").write_text("path,mpaa,split\n" + "".join(rows))
    (corpus_directory / "few.csv").write_text("path,mpaa,split\n" + "".join(rows[:3]))
    (corpus_directory / "alike.csv").write_text("path,mpaa,split\n" + "".join(rows[::2]))
    (corpus_directory / "bare.csv").write_text("path\n0.srt\n")
    return corpus_directory


def run_command(module, *arguments):
    return CliRunner().invoke(module.command, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def model_directory(corpus_directory):
    result = run_command(
        train,
        corpus_directory / "films.csv",
        "--out",
        corpus_directory / "a",
        "--epochs",
        3,
        "--score-test",
    )
    assert result.exit_code == 0, result.output
    return corpus_directory / "a"


def test_a_manifest_of_paths_and_certificates_trains_a_model(corpus_directory, model_directory):
    model = load_model(model_directory)
    assessments = [
        assess(model, read_file(corpus_directory / f"{FILM_COUNT - offset}.srt"))
        for offset in (2, 1)
    ]
    assert [assessment.rating for assessment in assessments] == ["PG", "R"]
    assert assessments[0].topics is None
    assert (
        model.info.calibrated_on
        == model.info.figures["cross_validation"]["films"]
        == FILM_COUNT - 4
    )
    assert model.info.figures["test"]["films"] == 4


def test_training_again_gives_the_same_weights(corpus_directory, model_directory):
    run_command(
        train, corpus_directory / "films.csv", "--out", corpus_directory / "b", "--epochs", 3
    )
    assert read_info(corpus_directory / "b").checksum == read_info(model_directory).checksum


@pytest.mark.parametrize("manifest", ["few.csv", "alike.csv", "bare.csv"])
def test_insufficient_training_data_is_rejected(corpus_directory, manifest):
    result = run_command(train, corpus_directory / manifest, "--out", corpus_directory / "never")
    assert result.exit_code == 1
    assert "at least 10 films" in result.output
    assert not (corpus_directory / "never").exists()


def test_closed_form_leave_one_out_scores_match_a_refit(corpus_directory):
    ridge = DualRidge(read_corpus(read_manifest(corpus_directory / "films.csv")))
    is_training = np.ones(FILM_COUNT, bool)
    closed_form, duals = ridge.fit_scores(is_training)
    refitted, _ = ridge.fit_scores(np.arange(FILM_COUNT) != 5)
    in_sample = (ridge.gram @ duals)[5]
    assert torch.allclose(closed_form[5], refitted[5], atol=0.002)
    assert not torch.allclose(closed_form[5, :-1], in_sample, atol=0.002)


def test_evaluate_prints_metrics_as_text_and_as_json(corpus_directory, model_directory):
    arguments = corpus_directory / "films.csv", "--model", model_directory, "--split", "test"
    report = json.loads(run_command(evaluate, *arguments, "--json").stdout)
    assert report["as_issued"]["confusion"] == [[0] * 4, [0, 2, 0, 0], [0] * 4, [0, 0, 0, 2]]
    assert report["safety"]["r_called_mild"]["of"] == 2
    assert report["safety"]["pg13_clear_pg13"] is None
    assert "Weighted F1" in run_command(evaluate, *arguments).output


def test_evaluate_lists_the_available_splits(corpus_directory):
    result = run_command(evaluate, corpus_directory / "films.csv", "--split", "dev")
    assert result.exit_code == 1
    assert "test, train" in result.output


def test_f1_agrees_with_scikit_learn():
    actual, predicted = np.random.default_rng(0).integers(1, 4, (2, 200))
    result = metrics.compute_scores(actual, predicted)
    for average in ("weighted", "macro"):
        metric = result[f"{average}_f1"]
        expected = 100 * f1_score(actual, predicted, average=average)
        assert metric["low"] < metric["value"] == pytest.approx(expected, abs=0.01)


def test_the_wilson_interval_for_zero_of_twenty_has_a_positive_upper_bound():
    assert metrics.compute_proportion([False] * 20)["high"] == pytest.approx(16.1, abs=0.1)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    correct = np.array([True, True, True, False])
    assert metrics.compute_calibration_error(np.full(4, 0.95), correct) == pytest.approx(0.2)
