"""Extracts the network's input features from a script and its Facts."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from ml.profanity import classify_profanity
from ml.rater.lexicon import GROUP_NAMES, GROUPS
from ml.scripts.script import Script
from ml.text.tokenization import tokenize_script
from ml.types import Facts

GENRES = (
    *("action", "adventure", "animation", "biography", "comedy", "crime", "documentary", "drama"),
    *("family", "fantasy", "history", "horror", "music", "musical", "mystery", "romance"),
    *("sci-fi", "sport", "thriller", "war", "western"),
)
_GENRE_ALIASES = {
    "animated": "animation",
    "children": "family",
    "kids": "family",
    "science fiction": "sci-fi",
    "scifi": "sci-fi",
    "sports": "sport",
}
# The MPA counts f-words, so each of these thresholds is a separate binary feature.
F_WORD_THRESHOLDS = (1, 2, 3, 5, 10)
# Ratings began in 1968 and PG-13 in mid-1984; the MPA has grown stricter in steps since.
ERA_END_YEARS = (1968, 1975, 1985, 1990, 1995, 2000, 2005)
# Today's standard is that of the films from this year on.
CURRENT_ERA_START = 2010

# Term counts are clipped, so that repeated filler cannot dominate the TF-IDF vector.
MAX_TERM_COUNT = 3
WINDOW_WORD_COUNT = 5500

SPOKEN, SOUND, ACTION = CHANNELS = range(3)
F_WORD, BLEEPED, SHIT = map(GROUP_NAMES.index, ("f-word", "bleep", "shit"))
NO_GROUP = len(GROUP_NAMES)
# A bleep can replace any swear word; this many are counted as one f-word.
BLEEPS_PER_F_WORD = 4
_GROUP_INDEX_BY_WORD = {
    word: i for i, group in enumerate(GROUPS.values()) for word in group.words.split()
}


@dataclass(frozen=True)
class EncodedScript:
    """A script's tokens as parallel arrays."""

    ids: np.ndarray  # into Vocabulary.words; 0 for an out-of-vocabulary word
    groups: np.ndarray  # into GROUP_NAMES, or NO_GROUP
    channels: np.ndarray  # SPOKEN, SOUND or ACTION
    lines: np.ndarray

    def split_windows(self) -> list[EncodedScript]:
        """Return overlapping windows that cover the script, each as long as a low-dialogue film."""
        last_start = max(len(self.ids) - WINDOW_WORD_COUNT, 0)
        starts = np.linspace(0, last_start, -(-len(self.ids) // WINDOW_WORD_COUNT) + 1, dtype=int)
        arrays = self.ids, self.groups, self.channels, self.lines
        return [
            EncodedScript(*(array[start : start + WINDOW_WORD_COUNT] for array in arrays))
            for start in starts
        ]

    def count_groups(self) -> np.ndarray:
        """Return word counts by [channel, group]. The last column counts words in no group."""
        width = NO_GROUP + 1
        grouped = np.flatnonzero(self.groups != NO_GROUP)
        cells = self.channels[grouped].astype(np.intp) * width + self.groups[grouped]
        counts = np.bincount(cells, minlength=len(CHANNELS) * width).reshape(-1, width)
        totals = [np.count_nonzero(self.channels == channel) for channel in CHANNELS]
        counts[:, NO_GROUP] = totals - counts.sum(1)
        return counts

    def encode_pairs(self) -> np.ndarray:
        """Return an integer key for each bigram of in-vocabulary spoken words within a line."""
        spoken = np.where(self.channels == SPOKEN, self.ids, 0).astype(np.int32)
        is_pair = (spoken[:-1] > 0) & (spoken[1:] > 0) & (self.lines[:-1] == self.lines[1:])
        return (spoken[:-1] * Vocabulary.MAX_WORDS + spoken[1:])[is_pair]


class Vocabulary:
    """The terms that have weights: the words, then the word pairs."""

    MAX_WORDS = 2**15

    def __init__(self, words: list[str], groups: np.ndarray, pairs: np.ndarray) -> None:
        self.words = words  # index 0 is the out-of-vocabulary token
        self.groups = groups  # each word's group index, stored because it is slow to compute
        self.pairs = pairs  # sorted keys from EncodedScript.encode_pairs; never empty
        self._ids = dict(zip(words, range(len(words)), strict=True))

    def __len__(self) -> int:
        return len(self.words) + len(self.pairs)

    def encode_script(self, script: Script) -> EncodedScript:
        words = tokenize_script(script)
        channels = words.in_brackets.astype(np.int8)
        if script.actions:
            is_action = np.zeros(len(script.lines), bool)
            is_action[list(script.actions)] = True
            channels[is_action[words.lines]] = ACTION
        ids = np.fromiter(map(self._ids.get, words.spellings, repeat(0)), np.int16)
        groups = self.groups[ids]
        unknown = np.flatnonzero(ids == 0).tolist()
        groups[unknown] = [get_group_index(words.spellings[index]) for index in unknown]
        return EncodedScript(ids[words.ids], groups[words.ids], channels, words.lines)

    def count_terms(self, text: EncodedScript) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct term indices outside action lines, and their log counts."""
        audible = text.ids[(text.channels != ACTION) & (text.ids > 0)].astype(np.int32)
        words, word_counts = np.unique(audible, return_counts=True)
        pairs, pair_counts = np.unique(text.encode_pairs(), return_counts=True)
        pair_indices = np.searchsorted(self.pairs, pairs)
        known = self.pairs.take(pair_indices, mode="clip") == pairs
        terms = np.concatenate([words, len(self.words) + pair_indices[known]])
        counts = np.concatenate([word_counts, pair_counts[known]])
        return terms, np.log1p(counts.clip(max=MAX_TERM_COUNT), dtype=np.float32)


def build_severity_features(group_counts: np.ndarray) -> np.ndarray:
    """Return features of [..., channel, group] counts, non-decreasing as text is added."""
    audible = (group_counts[..., SPOKEN, :-1] + group_counts[..., SOUND, :-1]).astype(np.float32)
    # Training films have almost no bleeps, so they are counted as the words that they replace.
    audible[..., F_WORD] += audible[..., BLEEPED] // BLEEPS_PER_F_WORD
    audible[..., SHIT] += audible[..., BLEEPED]
    audible[..., BLEEPED] = 0
    threshold_flags = audible[..., [F_WORD]] >= F_WORD_THRESHOLDS
    return np.concatenate([np.log1p(audible), threshold_flags], axis=-1)


def build_action_features(group_counts: np.ndarray) -> np.ndarray:
    """Return the log counts of each group in a screenplay's action lines."""
    return np.log1p(group_counts[..., ACTION, :-1], dtype=np.float32)


def build_genre_features(facts: Facts) -> np.ndarray:
    """Return a multi-hot genre vector, followed by a flag for whether any genre is set."""
    names = {_GENRE_ALIASES.get(name, name) for name in map(str.lower, facts.genres)}
    flags = [genre in names for genre in GENRES]
    return np.array([*flags, any(flags)], np.float32)


def build_era_features(facts: Facts) -> np.ndarray:
    """Encode `facts.as_issued_in`. The result is all zeros for today's standard."""
    year = min(
        max(facts.as_issued_in or CURRENT_ERA_START, ERA_END_YEARS[0] - 1), CURRENT_ERA_START
    )
    era_flags = [year < end for end in ERA_END_YEARS]
    return np.array([*era_flags, (CURRENT_ERA_START - year) / 15], np.float32)


def get_group_index(word: str) -> int:
    if word in _GROUP_INDEX_BY_WORD:
        return _GROUP_INDEX_BY_WORD[word]
    kind = classify_profanity(word)
    return GROUP_NAMES.index(kind) if kind else NO_GROUP
