from dataclasses import replace

import pytest

from ml.manifest import read_manifest
from ml.training import train_model
from ratings.retraining import activation
from tests.ml.paper.synthetic_corpus import write_corpus, write_options


@pytest.fixture(autouse=True)
def _isolate_directories_and_lower_minimums(db, settings, tmp_path, monkeypatch):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    settings.MODELS_DIR = settings.DATA_DIR / "models"
    monkeypatch.setattr(activation, "MIN_CALIBRATION_FILMS", 8)
    monkeypatch.setattr(activation, "MIN_COMPARED_FILMS", 8)
    monkeypatch.setattr(activation, "MIN_COMPARED_R_FILMS", 2)


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("whole-films"), cues=220, train=16, dev=8, test=8)


@pytest.fixture(scope="session")
def options(manifest):
    return write_options(manifest.parent)


@pytest.fixture(scope="session")
def baseline_directory(manifest, options, tmp_path_factory):
    directory = tmp_path_factory.mktemp("baseline")
    train_model("svm", read_manifest(manifest), directory, options)
    return directory


@pytest.fixture(scope="session")
def unsafe_directory(manifest, options, tmp_path_factory):
    """Train a model on data in which R films are labelled G."""
    directory = tmp_path_factory.mktemp("unsafe")
    rows = [replace(row, mpaa=row.mpaa.replace("R", "G")) for row in read_manifest(manifest)]
    train_model("svm", rows, directory, options)
    return directory
