"""Trains a model of any architecture. torch is imported when training starts."""

from collections.abc import Sequence
from pathlib import Path

from ml.manifest import ManifestRow
from ml.model import DEFAULT_MODEL_NAME
from ml.types import TrainingOptions
lazy from ml.paper import train_paper_model
lazy from ml.training.rater import train_rater


def train_model(
    name: str, rows: Sequence[ManifestRow], output_directory: Path, options: TrainingOptions
) -> None:
    """Fit the model `name` on `rows` outside the test split, and write `output_directory`."""
    train = train_rater if name == DEFAULT_MODEL_NAME else train_paper_model
    test_ids = {row.imdb_id for row in rows if row.split == "test"} - {None}
    training_rows = [row for row in rows if row.split != "test" and row.imdb_id not in test_ids]
    train(name, training_rows, output_directory, options)
