"""Shafaei, Safi Samghabadi, Kar and Solorio, "Rating for Parents" (arXiv 1908.07819).

Its four networks and three baselines, behind the interface in ml.model.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from ml.manifest import ManifestRow
from ml.paper import neural, svm, threshold
from ml.paper.films import read_films
from ml.paper.inputs import MissingLexiconError, load_emotion_lexicon, uses_emotions
from ml.paper.storage import Arrays, read_arrays
from ml.scripts.script import Script
from ml.storage import InvalidModelDirectoryError, ModelInfo
from ml.types import Facts, Model, TrainingInputError, TrainingOptions

BASELINES: dict[str, Callable[[ModelInfo, Arrays], Model]] = {
    "threshold": threshold.ThresholdModel,
    "svm": svm.SvmModel,
}


def train_paper_model(
    name: str, rows: Sequence[ManifestRow], output_directory: Path, options: TrainingOptions
) -> None:
    # Validate the options before reading the films, which takes a minute.
    if uses_emotions(name):
        try:
            load_emotion_lexicon()
        except MissingLexiconError as error:
            raise TrainingInputError(str(error)) from error
    if name == "threshold":
        bad_words = threshold.read_bad_words(options.bad_words)
        threshold.train_threshold(bad_words, read_films(rows), output_directory)
    elif name == "svm":
        svm.train_svm(read_films(rows), output_directory, options.seed)
    else:
        neural.validate_options(options)
        neural.train_network(name, read_films(rows), output_directory, options)


def load_paper_model(directory: Path, info: ModelInfo) -> Model:
    try:
        model = BASELINES.get(info.name, neural.NeuralModel)(info, read_arrays(directory))
        # Mismatched array shapes fail here, and not on the first real film.
        model.estimate(Script(["Hello."], [0.0]), Facts())
    except (MissingLexiconError, ValueError, IndexError) as error:
        raise InvalidModelDirectoryError(f"{directory} cannot be loaded: {error}") from error
    return model
