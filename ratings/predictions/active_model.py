"""Loads the active model in a worker."""

from ml.model import load_cached_model
from ml.types import Model
from ratings.models import ModelVersion


def load_active_model() -> Model:
    """Load the active model, caching it by path and version. Imports torch."""
    active = ModelVersion.get_active()
    return load_cached_model(active.path, active.info.version)
