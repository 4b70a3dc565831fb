"""Stores all parameters of the paper's models, and their word lists, in the weights file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from ml.paper.films import FilmSplits
from ml.storage import WEIGHTS_FILE, InvalidModelDirectoryError, write_model_directory

Arrays = dict[str, np.ndarray]


def save_model(
    output_directory: Path, name: str, arrays: Arrays, films: FilmSplits, **config: Any
) -> None:
    weights = save({key: np.array(array, order="C") for key, array in arrays.items()})
    config["trained_on"] = len(films.train)
    write_model_directory(
        output_directory, name, weights, calibrated_on=len(films.dev), config=config
    )


def read_arrays(directory: Path) -> Arrays:
    try:
        return load_file(directory / WEIGHTS_FILE)
    except SafetensorError as error:
        raise InvalidModelDirectoryError(
            f"{directory / WEIGHTS_FILE} holds no weights: {error}"
        ) from error


def pack_words(words: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def unpack_words(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\n")
