"""Loads a model of any architecture. torch is imported by the first load."""

import gc
from functools import lru_cache
from pathlib import Path
lazy from concurrent.futures import ProcessPoolExecutor
lazy from multiprocessing import get_context

from ml.storage import SHIPPED_MODEL_DIRECTORY, InvalidModelDirectoryError, read_info
from ml.types import Facts, Model
lazy from ml.paper import load_paper_model
lazy from ml.rater.weights import load_rater

__all__ = ["Facts", "load_model"]

DEFAULT_MODEL_NAME = "matinee"
MODEL_NAMES = (
    *(DEFAULT_MODEL_NAME, "threshold", "svm", "cnn"),
    *("lstm", "lstm-genre", "lstm-emotion", "lstm-emotion-genre"),
)


def load_model(directory: Path = SHIPPED_MODEL_DIRECTORY) -> Model:
    info = read_info(directory)
    if info.name not in MODEL_NAMES:
        raise InvalidModelDirectoryError(
            f"{directory} holds a '{info.name}' model, which Matinee does not know."
        )
    load = load_rater if info.name == DEFAULT_MODEL_NAME else load_paper_model
    try:
        return load(directory, info)
    except (KeyError, TypeError, RuntimeError) as error:
        raise InvalidModelDirectoryError(
            f"{directory} does not fit this version of Matinee: {error}"
        ) from error


@lru_cache(maxsize=1)
def load_cached_model(directory: Path, version: str = "") -> Model:
    """Load the model once for each `version`, which is only a cache key."""
    # Importing PyTorch creates a million long-lived objects. Scanning them in GC, then and at
    # exit, takes a quarter of the time that rating one file does.
    gc.disable()
    try:
        return load_model(directory)
    finally:
        gc.freeze()
        gc.enable()


def validate_model_directory(directory: Path) -> None:
    """Call load_model in a subprocess, so that this process does not import torch."""
    read_info(directory)
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        executor.submit(_load_and_discard_model, directory).result()


def _load_and_discard_model(directory: Path) -> None:
    load_model(directory)
