"""Adds model versions, by training or by copying a model directory, without activating them."""

import shutil
from pathlib import Path

from ml.manifest import read_manifest
from ml.model import DEFAULT_MODEL_NAME, load_model
from ml.storage import INFO_FILE, WEIGHTS_FILE
from ml.training import train_model
from ml.types import TrainingOptions
from ratings.models import ModelVersion
from ratings.retraining.manifests import find_manifest, get_split_key, has_missing_file
from ratings.retraining.validation import SHIPPED_NAME, RetrainingError, validate_name


def get_shipped_version() -> ModelVersion:
    """Return the shipped model's row, creating it on first use."""
    defaults = {"is_active": not ModelVersion.get_active().directory_name}
    return ModelVersion.objects.get_or_create(directory_name="", defaults=defaults)[0]


def get_active_version() -> ModelVersion:
    get_shipped_version()
    return ModelVersion.get_active()


def find_version(name: str) -> ModelVersion:
    if name.lower() in ("", SHIPPED_NAME):
        return get_shipped_version()
    if version := ModelVersion.objects.filter(directory_name=name.lower()).first():
        return version
    raise RetrainingError(f"There is no model '{name}'. See them all with: matinee models list")


def validate_unused_name(name: str | None, prefix: str) -> str:
    name = validate_name(name, prefix)
    if ModelVersion.objects.filter(directory_name=name).exists():
        raise RetrainingError(f"There is already a model called {name}. Choose another name.")
    return name


def train_version(
    manifest: str, model: str, name: str | None, options: TrainingOptions
) -> ModelVersion:
    """Train and save a version. An interrupted network resumes if given the same `name`."""
    version = ModelVersion(directory_name=validate_unused_name(name, model))
    rows = read_manifest(find_manifest(manifest))
    if model != DEFAULT_MODEL_NAME:
        # The paper's models read only films' dialogue.
        rows = [row for row in rows if row.path and row.kind != "episode"]
    training_rows = (row for row in rows if row.split != "test" and not has_missing_file(row))
    version.seen_films = sorted(set(map(get_split_key, training_rows)))
    train_model(model, rows, version.path, options)
    version.save()
    return version


def register_version(directory: Path, name: str | None = None) -> ModelVersion:
    name = validate_unused_name(name, load_model(directory).info.name)
    version = ModelVersion(directory_name=name)
    if directory.resolve() != version.path.resolve():
        version.path.mkdir(parents=True, exist_ok=True)
        for file_name in (WEIGHTS_FILE, INFO_FILE):
            shutil.copyfile(directory / file_name, version.path / file_name)
    version.save()
    return version
