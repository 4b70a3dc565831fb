from dataclasses import replace

import pytest
from safetensors.numpy import load_file, save

from ml.model import MODEL_NAMES, load_model
from ml.paper import inputs
from ml.paper.presets import PRESETS
from ml.paper.training import CHECKPOINT_FILE, MIN_EPOCHS, Trainer
from ml.scale import RATINGS
from ml.scripts import Script, read_file
from ml.storage import InvalidModelDirectoryError, read_info, write_info, write_model_directory
from ml.training import train_model
from ml.types import Facts, TrainingInputError

MODELS = [name for name in MODEL_NAMES if name != "matinee"]
NETWORKS = [name for name in MODELS if name not in ("threshold", "svm")]


def predict_ratings(directory, rows):
    model = load_model(directory)
    distributions = [
        list(model.estimate(read_file(row.path), row.build_facts()).probabilities) for row in rows
    ]
    assert [sum(distribution) for distribution in distributions] == pytest.approx([1] * len(rows))
    return [RATINGS[distribution.index(max(distribution))] for distribution in distributions]


@pytest.mark.parametrize("name", NETWORKS)
def test_each_network_can_overfit_a_tiny_set(name, rows, options, tmp_path, monkeypatch):
    # The labels are arbitrary, so that only memorisation can fit them.
    labels = ["R", "G", "G", "PG", "PG-13", "R", "PG", "PG-13"]
    films = [replace(row, mpaa=label) for row, label in zip(rows, labels, strict=False)]
    monkeypatch.setitem(PRESETS, "small", replace(PRESETS["small"], decay=1, patience=40))

    train_model(name, films, tmp_path, replace(options, epochs=60))

    assert predict_ratings(tmp_path, films) == labels


@pytest.mark.parametrize("ratings", [RATINGS, ("PG", "R")])
def test_the_svm_rates_held_out_films(ratings, rows, options, tmp_path):
    rows = [row for row in rows if row.mpaa in ratings]
    test = [row for row in rows if row.split == "test"]

    train_model("svm", rows, tmp_path, options)

    assert predict_ratings(tmp_path, test) == [row.mpaa for row in test]


def test_the_threshold_baseline_separates_adjacent_ratings(rows, options, tmp_path):
    films = []
    for index, row in enumerate(rows):
        count = 5 * RATINGS.index(row.mpaa) + index % 3
        text = f"1\n00:00:01,000 --> 00:00:02,000\n{'Murder! ' * count}{'hello ' * (40 - count)}\n"
        films.append(replace(row, path=tmp_path / row.path.name))
        films[-1].path.write_text(text)

    train_model("threshold", films, tmp_path / "model", options)

    assert predict_ratings(tmp_path / "model", films) == [row.mpaa for row in films]


@pytest.mark.parametrize("name", ["lstm-emotion-genre", "cnn"])
def test_an_interrupted_run_resumes_to_the_same_result(name, rows, options, tmp_path, monkeypatch):
    options = replace(options, epochs=4, seed=3)
    train_model(name, rows, tmp_path / "whole", options)
    train_epoch, started_epochs = Trainer._train_epoch, []

    def interrupt_once(trainer, examples):
        started_epochs.append(len(trainer.history))
        train_epoch(trainer, examples)
        if started_epochs == [0, 1, 2]:
            raise KeyboardInterrupt

    monkeypatch.setattr(Trainer, "_train_epoch", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train_model(name, rows, tmp_path / "resumed", options)
    train_model(name, rows, tmp_path / "resumed", options)

    assert started_epochs == [0, 1, 2, 2, 3]
    assert read_info(tmp_path / "resumed") == read_info(tmp_path / "whole")
    # The best epoch may be an early one, so the last epoch's state is compared as well.
    uninterrupted, resumed = (
        load_file(tmp_path / run / CHECKPOINT_FILE) for run in ("whole", "resumed")
    )
    assert save(resumed) == save(uninterrupted)


def test_training_stops_once_dev_stops_improving(rows, options, tmp_path):
    train_model("cnn", rows, tmp_path, replace(options, epochs=None))

    history = read_info(tmp_path).config["dev_f1_by_epoch"]
    assert len(history) == max(
        history.index(max(history)) + 1 + PRESETS["small"].patience, MIN_EPOCHS
    )
    assert not (tmp_path / CHECKPOINT_FILE).exists()


def test_a_checkpoint_from_other_films_is_not_resumed(rows, options, tmp_path):
    train_model("lstm", rows, tmp_path, options)

    with pytest.raises(TrainingInputError, match="other films or settings"):
        train_model("lstm", rows[1:], tmp_path, options)


@pytest.mark.parametrize("name", ["threshold", "svm", "lstm"])
def test_only_dev_films_count_as_calibration(name, rows, options, tmp_path):
    train_model(name, rows, tmp_path / "with", options)
    train_model(name, [row for row in rows if row.split != "dev"], tmp_path / "without", options)

    assert read_info(tmp_path / "with").calibrated_on == 12
    assert read_info(tmp_path / "without").calibrated_on == 0


@pytest.mark.parametrize("name", ["threshold", "svm", "lstm", "cnn"])
def test_a_script_with_no_dialogue_still_gets_probabilities(name, rows, options, tmp_path):
    train_model(name, rows, tmp_path, options)
    script = Script(["She runs."], [1], "screenplay", frozenset({0}))

    assert sum(load_model(tmp_path).estimate(script, Facts()).probabilities) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "overrides", "expected_message"),
    [
        ("lstm", {"embeddings": None}, "--embeddings"),
        ("lstm", {"preset": "huge"}, "paper or small"),
        ("lstm", {"epochs": 0}, "at least 1"),
        ("threshold", {"bad_words": None}, "--bad-words"),
    ],
)
def test_invalid_options_raise_an_error_that_gives_the_fix(
    name, overrides, expected_message, rows, options, tmp_path
):
    with pytest.raises(TrainingInputError, match=expected_message):
        train_model(name, rows, tmp_path, replace(options, **overrides))


def test_a_single_class_training_set_is_rejected(rows, options, tmp_path):
    with pytest.raises(TrainingInputError, match="at least two ratings"):
        train_model("svm", [row for row in rows if row.mpaa == "R"], tmp_path, options)


def test_a_missing_lexicon_names_the_extra(rows, options, tmp_path, monkeypatch):
    train_model("lstm-emotion", rows, tmp_path, options)
    monkeypatch.setattr(inputs, "find_spec", lambda name: None)
    inputs.load_emotion_lexicon.cache_clear()

    with pytest.raises(TrainingInputError, match=r"\[paper\]"):
        train_model("lstm-emotion", rows, tmp_path, options)
    with pytest.raises(InvalidModelDirectoryError, match=r"\[paper\]"):
        load_model(tmp_path)


@pytest.mark.parametrize("name", ["threshold", "svm", "lstm"])
@pytest.mark.parametrize("weights", [b"not safetensors", save({})])
def test_malformed_weights_are_rejected(name, weights, tmp_path):
    write_model_directory(tmp_path, name, weights)

    with pytest.raises(InvalidModelDirectoryError):
        load_model(tmp_path)


def test_weights_of_a_different_variant_are_rejected(rows, options, tmp_path):
    train_model("lstm", rows, tmp_path, options)
    write_info(tmp_path, replace(read_info(tmp_path), name="lstm-genre"))

    with pytest.raises(InvalidModelDirectoryError):
        load_model(tmp_path)


def test_the_papers_own_settings_train_and_load(rows, options, tmp_path):
    train_model("lstm-emotion-genre", rows, tmp_path, replace(options, preset="paper", epochs=1))

    model = load_model(tmp_path)
    assert model.network.reader.lstm.hidden_size == 256
    assert model.info.config["settings"]["learning_rate"] == 1e-5
