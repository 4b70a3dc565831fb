"""Turns a plot summary into sentences that the script features can read."""

import re
from dataclasses import replace

import numpy as np

from ml.rater.features import NO_GROUP, EncodedScript
from ml.scripts.script import Script

MAX_PLOT_CHARACTERS = 100_000
# A summary with fewer distinct known words, or a lower fraction of known words, counts as missing.
MIN_DISTINCT_WORDS = 20
MIN_KNOWN_FRACTION = 0.8

# Actors' names would be a proxy for the rating. They stand in brackets, or as capitalized runs.
_NAMES = re.compile(
    r"\([^()]{0,200}\)"
    r"|\b[A-Z][a-zà-ÿ'’-]+(?: (?:[A-Z]\. |de |del |van |von )?[A-Z][A-Za-zà-ÿ'’-]+)+"
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DM]r\.)(?<!\bMrs\.) +(?=[A-Z\"“])|\s*\n\s*"
)


def split_plot(plot: str) -> Script:
    sentences = _SENTENCE_END.split(plot[:MAX_PLOT_CHARACTERS].strip())
    return Script(sentences, list(range(1, len(sentences) + 1)), "transcript")


def remove_names(sentences: Script) -> Script:
    return replace(sentences, lines=[_NAMES.sub(" ", line) for line in sentences.lines])


def is_usable_plot(text: EncodedScript) -> bool:
    """Return False for a stub, repeated filler, or text in another language."""
    known_ids = text.ids[text.ids > 0]
    is_english = len(known_ids) >= MIN_KNOWN_FRACTION * len(text.ids)
    return is_english and len(set(known_ids.tolist())) >= MIN_DISTINCT_WORDS


def build_count_features(text: EncodedScript) -> np.ndarray:
    """Return the log count of each word group, followed by the log count of all other words."""
    return np.log1p(np.bincount(text.groups, minlength=NO_GROUP + 1), dtype=np.float32)
