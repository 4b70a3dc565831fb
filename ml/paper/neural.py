"""Trains and serves the four LSTM variants and the CNN."""

import hashlib
from dataclasses import asdict, replace
from itertools import repeat
from pathlib import Path

import numpy as np
import torch

from ml.paper.calibration import compute_probabilities, fit_temperature
from ml.paper.embeddings import read_embeddings
from ml.paper.films import FilmSplits, LabelledFilm, get_rating_ranks
from ml.paper.inputs import (
    build_emotion_vector,
    build_genre_vector,
    extract_dialogue_words,
    uses_emotions,
    uses_genres,
)
from ml.paper.network import AttentiveLstm, EncodedFilm, PaperNetwork
from ml.paper.presets import DEFAULT_PRESET, PRESETS, Preset
from ml.paper.storage import Arrays, pack_words, save_model, unpack_words
from ml.paper.training import CHECKPOINT_FILE, Examples, Trainer, score_films
from ml.scripts.script import Script
from ml.storage import ModelInfo
from ml.types import Estimate, Facts, TrainingInputError, TrainingOptions


class FilmEncoder:
    """Encodes a film as the input tensors of the variant `name`."""

    def __init__(self, name: str, vocabulary: list[str], preset: Preset) -> None:
        self.name, self.preset = name, preset
        self.index_by_word = {word: index for index, word in enumerate(vocabulary, 1)}

    def __call__(self, words: list[str], facts: Facts) -> EncodedFilm:
        indices = list(map(self.index_by_word.get, words[: self.preset.words], repeat(0))) or [0]
        extras = [np.zeros(0, np.float32)]
        if uses_emotions(self.name):
            extras.append(build_emotion_vector(words))
        if uses_genres(self.name):
            extras.append(build_genre_vector(facts.genres))
        word_tensor = torch.tensor(indices, dtype=torch.int32)
        return EncodedFilm(word_tensor, torch.tensor(np.concatenate(extras)))

    def encode_all(self, films: list[LabelledFilm]) -> list[EncodedFilm]:
        return [self(film.words, film.facts) for film in films]

    def build_network(self, vectors: np.ndarray) -> PaperNetwork:
        return PaperNetwork(
            torch.tensor(np.pad(vectors, ((1, 0), (0, 0)))),
            convolutional=self.name == "cnn",
            extras=len(self([], Facts()).extras),
            units=self.preset.units,
            dropout=self.preset.dropout,
        )


class NeuralModel:
    def __init__(self, info: ModelInfo, arrays: Arrays) -> None:
        self.info = info
        self.temperature = arrays.pop("temperature")
        preset = Preset(**info.config["settings"])
        self.encoder = FilmEncoder(info.name, unpack_words(arrays.pop("vocabulary")), preset)
        self.network = self.encoder.build_network(arrays.pop("vectors")).eval()
        self.network.load_state_dict({key: torch.tensor(array) for key, array in arrays.items()})

    def estimate(self, script: Script, facts: Facts) -> Estimate:
        scores = score_films(self.network, [self.encoder(extract_dialogue_words(script), facts)])
        return Estimate(compute_probabilities(scores[0], self.temperature))

    @torch.inference_mode()
    def compute_attention(self, words: list[str]) -> list[tuple[str, float]]:
        """Return the attention weight of each input word; an empty list for the CNN."""
        if not isinstance(self.network.reader, AttentiveLstm):
            return []
        vectors, padding = self.network.embed_words([self.encoder(words, Facts())])
        _, weights = self.network.reader.compute_attention(vectors, padding)
        return list(zip(words, weights[:, 0].tolist(), strict=False))


def validate_options(options: TrainingOptions) -> None:
    if (options.preset or DEFAULT_PRESET) not in PRESETS:
        raise TrainingInputError(
            f"There is no preset '{options.preset}'. Choose {' or '.join(PRESETS)}."
        )
    if options.embeddings is None or not options.embeddings.is_file():
        raise TrainingInputError(
            "This model needs word vectors. Give --embeddings a GloVe text file."
        )
    if options.epochs is not None and options.epochs < 1:
        raise TrainingInputError("--epochs must be at least 1.")


def train_network(
    name: str, films: FilmSplits, output_directory: Path, options: TrainingOptions
) -> None:
    assert options.embeddings is not None
    preset_name = options.preset or DEFAULT_PRESET
    preset = replace(PRESETS[preset_name], epochs=options.epochs or PRESETS[preset_name].epochs)
    training_words = set().union(*(film.words for film in films.train))
    vocabulary, vectors = read_embeddings(options.embeddings, training_words)
    encoder = FilmEncoder(name, vocabulary, preset)
    ranks = np.array([film.rank for film in films.train])
    examples = Examples(encoder.encode_all(films.train), ranks)
    validation = Examples(encoder.encode_all(films.validation), get_rating_ranks(films.validation))

    torch.manual_seed(options.seed)
    network = encoder.build_network(vectors).to("cuda" if torch.cuda.is_available() else "cpu")
    trainer = Trainer(network, preset, options.seed)
    settings = (name, replace(preset, epochs=0), options.seed)
    fingerprint = _compute_fingerprint(settings, vectors, examples, validation)
    # Gradients through 10,000 steps underflow to denormal numbers, which are slow on CPUs.
    torch.set_flush_denormal(True)
    try:
        trainer.fit_network(examples, validation, output_directory / CHECKPOINT_FILE, fingerprint)
    finally:
        torch.set_flush_denormal(False)

    arrays = {key: value.cpu().numpy() for key, value in network.state_dict().items()}
    arrays["temperature"] = fit_temperature(score_films(network, validation.films), films.dev)
    arrays |= {"vocabulary": pack_words(vocabulary), "vectors": vectors}
    history = [round(score, 4) for score in trainer.history]
    config = {"preset": preset_name, "settings": asdict(preset), "seed": options.seed}
    config |= {"dev_f1_by_epoch": history, "converged": trainer.has_converged}
    save_model(output_directory, name, arrays, films, **config)
    # A run stopped by --epochs keeps its checkpoint, so that it can resume with a higher limit.
    if trainer.has_converged:
        (output_directory / CHECKPOINT_FILE).unlink()


def _compute_fingerprint(settings: object, vectors: np.ndarray, *splits: Examples) -> str:
    digest = hashlib.sha256(repr(settings).encode() + vectors.tobytes())
    for split in splits:
        digest.update(split.ranks.tobytes())
        for film in split.films:
            digest.update(film.words.numpy().tobytes() + film.extras.numpy().tobytes())
    return digest.hexdigest()
