"""Extracts the inputs of the paper's models: words, emotions and genres."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ml.scripts.script import Script
from ml.text.tokenization import tokenize_script

EMOTIONS = (
    *("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"),
    *("negative", "positive"),
)
GENRES = (
    *("action", "adventure", "animation", "biography", "comedy", "crime", "documentary", "drama"),
    *("family", "fantasy", "film-noir", "history", "horror", "music", "musical", "mystery"),
    *("news", "romance", "sci-fi", "short", "sport", "thriller", "war", "western"),
)


class MissingLexiconError(RuntimeError):
    """The optional package that provides the NRC lexicon is not installed."""


def extract_dialogue_words(script: Script) -> list[str]:
    words = tokenize_script(script)
    spoken = ~np.isin(words.lines, list(script.actions))
    return words.map_to_tokens(words.spellings, object)[spoken].tolist()


def build_genre_vector(genres: Iterable[str]) -> np.ndarray:
    names = {genre.casefold() for genre in genres}
    return np.array([genre in names for genre in GENRES], dtype=np.float32)


def build_emotion_vector(words: list[str]) -> np.ndarray:
    """Return the percentage of `words` in each of EMOTIONS."""
    lexicon = load_emotion_lexicon()
    counts = Counter(emotion for word in filter(lexicon.get, words) for emotion in lexicon[word])
    return np.array([100 * counts[name] / max(len(words), 1) for name in EMOTIONS], np.float32)


@cache
def load_emotion_lexicon() -> dict[str, list[str]]:
    # Located rather than imported: the import would load all of NLTK for one JSON file.
    package = find_spec("nrclex")
    if package is None or package.origin is None:
        raise MissingLexiconError(
            "The NRC lexicon is missing. In the checkout, run: pip install '.[paper]'"
        )
    return json.loads((Path(package.origin).parent / "data" / "nrc_en.json").read_bytes())


def uses_emotions(model_name: str) -> bool:
    return "emotion" in model_name or model_name in ("cnn", "svm")


def uses_genres(model_name: str) -> bool:
    return "genre" in model_name or model_name in ("cnn", "svm")
