"""Reads the labelled training and dev films."""

import logging
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from ml import metrics
from ml.manifest import ManifestRow
from ml.paper.inputs import extract_dialogue_words
from ml.scale import RATINGS, get_rating_rank
from ml.scripts import Script, UnreadableScript, read_file
from ml.types import Facts, TrainingInputError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LabelledFilm:
    words: list[str]
    facts: Facts
    rank: int  # index into CERTIFICATES, so NC-17 is distinct from R


@dataclass(frozen=True)
class FilmSplits:
    train: list[LabelledFilm]
    dev: list[LabelledFilm]

    @property
    def validation(self) -> list[LabelledFilm]:
        """Return the films for hyperparameter selection: `dev`, or `train` if `dev` is empty."""
        return self.dev or self.train


def iter_readable_scripts(rows: Sequence[ManifestRow]) -> Iterator[tuple[ManifestRow, Script]]:
    for row in tqdm(rows, "Reading", unit="film", disable=None):
        if row.path is None or row.kind != "film":
            continue
        try:
            yield row, read_file(row.path)
        except UnreadableScript as error:
            logger.warning("Left out %s: %s", row.path, error)


def read_films(rows: Sequence[ManifestRow]) -> FilmSplits:
    films = FilmSplits([], [])
    labelled = [row for row in rows if row.mpaa and row.split in (None, "train", "dev")]
    for row, script in iter_readable_scripts(labelled):
        # Interned, so that the films share one copy of each word.
        words = list(map(sys.intern, extract_dialogue_words(script)))
        film = LabelledFilm(words, row.build_facts(), get_rating_rank(str(row.mpaa)))
        (films.dev if row.split == "dev" else films.train).append(film)
    if len(set(get_rating_ranks(films.train))) < 2:
        raise TrainingInputError(
            "Training needs readable films of at least two ratings. "
            "Fill in the manifest's mpaa column, and mark those rows' split as train."
        )
    return films


def get_rating_ranks(films: Sequence[LabelledFilm]) -> np.ndarray:
    """Return indices into RATINGS, with NC-17 mapped to R."""
    return np.minimum([film.rank for film in films], len(RATINGS) - 1)


def compute_rating_f1(actual: np.ndarray, predicted: np.ndarray) -> float:
    clipped = np.minimum(predicted, len(RATINGS) - 1)
    return float(metrics.compute_weighted_f1(metrics.build_confusion_matrix(actual, clipped)))
