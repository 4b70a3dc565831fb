"""Reads pretrained word vectors in GloVe's text format."""

from collections.abc import Container, Iterator
from pathlib import Path

import numpy as np

from ml.encoding import detect_encoding
from ml.types import TrainingInputError

SAMPLE_BYTES = 1 << 16


def read_embeddings(path: Path, vocabulary: Container[str]) -> tuple[list[str], np.ndarray]:
    """Return the words of `vocabulary` that are in the file, and their vectors."""
    try:
        # Streamed, since the file may be gigabytes long.
        entries = _read_entries(path)
        vectors = {word: np.array(row, np.float32) for word, row in entries if word in vocabulary}
    except (OSError, ValueError) as error:
        raise TrainingInputError(f"{path} is not a readable GloVe text file: {error}") from error
    if not vectors:
        raise TrainingInputError(f"{path} has none of the films' words. Give a GloVe text file.")
    matrix = np.stack(list(vectors.values()))
    if not np.isfinite(matrix).all():
        raise TrainingInputError(f"{path} has vectors that are not finite numbers.")
    return list(vectors), matrix


def _read_entries(path: Path) -> Iterator[tuple[str, list[str]]]:
    with path.open("rb") as file:
        encoding = detect_encoding(file.read(SAMPLE_BYTES))
    dimensions = 0
    with path.open(encoding=encoding, errors="replace") as lines:
        for line_number, line in enumerate(lines, 1):
            fields = line.replace("\t", " ").strip(" \n").split(" ")
            # word2vec's text format opens with two counts.
            if fields == [""] or (not dimensions and len(fields) == 2 and fields[0].isdigit()):
                continue
            dimensions = dimensions or len(fields) - 1
            if not 0 < dimensions < len(fields):
                raise ValueError(f"Line {line_number} is not a word and its vector.")
            # Some entries of the larger GloVe files have spaces in them.
            yield " ".join(fields[:-dimensions]), fields[-dimensions:]
