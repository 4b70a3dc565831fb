"""Reads the training scripts once and extracts their features."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from tqdm import tqdm

from ml.manifest import ManifestRow
from ml.rater.features import EncodedScript, Vocabulary, get_group_index
from ml.rater.lexicon import IDENTITY_TERMS
from ml.rating import ScriptAnalysis, analyse_script
from ml.scale import get_predictable_rank
from ml.scripts import Script, UnreadableScript, read_file
from ml.text.tokenization import tokenize_script
from ml.types import TrainingInputError

MIN_FILMS = 10
# Fitting allocates a dense script-by-script Gram matrix.
MAX_SCRIPTS = 15_000
MAX_PAIRS = 100_000


@dataclass(frozen=True)
class Corpus:
    """Parallel lists and arrays, with one entry for each script."""

    rows: list[ManifestRow]
    scripts: list[Script]
    analyses: list[ScriptAnalysis]
    # The index of the one script that the same film is trained on: its subtitles, if any.
    primary_indices: np.ndarray
    vocabulary: Vocabulary
    log_counts: sparse.csr_array  # [script, term]
    group_counts: np.ndarray  # [script, channel, group]

    @property
    def is_primary(self) -> np.ndarray:
        return self.primary_indices == np.arange(len(self.rows))

    @property
    def is_screenplay(self) -> np.ndarray:
        return np.array([script.kind == "screenplay" for script in self.scripts])

    @property
    def ratings(self) -> np.ndarray:
        return np.array([get_predictable_rank(str(row.mpaa)) for row in self.rows])


def read_corpus(rows: Sequence[ManifestRow]) -> Corpus:
    certified = [row for row in rows if row.mpaa and row.path and row.kind == "film"]
    if len(certified) > MAX_SCRIPTS:
        raise TrainingInputError(f"Training takes at most {MAX_SCRIPTS:,} scripts. List fewer.")
    usable = list(read_usable_scripts(certified))
    primary_by_film: dict[object, int] = {}
    for index in sorted(range(len(usable)), key=lambda i: usable[i][1].kind != "subtitles"):
        primary_by_film.setdefault(get_film_key(usable[index][0]), index)
    ranks = {get_predictable_rank(str(row.mpaa)) for row, *_ in usable}
    if len(primary_by_film) < MIN_FILMS or len(ranks) < 2:
        raise TrainingInputError(
            f"Training needs at least {MIN_FILMS} films outside the test split, of two or more "
            f"ratings, each with a readable English script and a certificate under 'mpaa'. "
            f"There are {len(primary_by_film)}."
        )

    usable_rows, scripts, analyses = map(list, zip(*usable, strict=True))
    vocabulary = build_vocabulary([scripts[index] for index in primary_by_film.values()])
    texts = map(vocabulary.encode_script, track_progress(scripts, "Counting terms"))
    matrix, group_counts = count_terms(vocabulary, texts)
    primary_indices = np.array([primary_by_film[get_film_key(row)] for row in usable_rows])
    return Corpus(usable_rows, scripts, analyses, primary_indices, vocabulary, matrix, group_counts)


def count_terms(
    vocabulary: Vocabulary, texts: Iterable[EncodedScript]
) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the log counts by [text, term], and the counts by [text, channel, group]."""
    terms, log_counts, group_counts = [], [], []
    for text in texts:
        term_indices, term_log_counts = vocabulary.count_terms(text)
        terms.append(term_indices.astype(np.int32))
        log_counts.append(term_log_counts)
        group_counts.append(text.count_groups())
    row_offsets = np.cumsum([0, *map(len, terms)], dtype=np.int32)
    arrays = np.concatenate(log_counts), np.concatenate(terms), row_offsets
    return sparse.csr_array(arrays, (len(terms), len(vocabulary))), np.array(group_counts)


def track_progress(items: Iterable, description: str) -> Iterable:
    return tqdm(items, description, leave=False, disable=None)


def get_film_key(row: ManifestRow) -> object:
    return row.imdb_id or row.path or (row.title, row.year, row.plot)


def read_usable_scripts(
    rows: Sequence[ManifestRow],
) -> Iterator[tuple[ManifestRow, Script, ScriptAnalysis]]:
    for row in track_progress(rows, "Reading"):
        try:
            script = read_file(Path(str(row.path)), row.kind)
        except UnreadableScript as error:
            tqdm.write(f"Left out {row.path}: {error}")
            continue
        analysis = analyse_script(script, row.build_facts())
        if analysis.foreign_language:
            tqdm.write(f"Left out {row.path}: all or much of it is in {analysis.foreign_language}.")
        elif not len(tokenize_script(script)):
            tqdm.write(f"Left out {row.path}: it has no words.")
        else:
            yield row, script, analysis


def build_vocabulary(scripts: Sequence[Script]) -> Vocabulary:
    """Select the words and pairs with the highest document frequency."""
    film_counts: Counter[str] = Counter()
    for script in track_progress(scripts, "Choosing words"):
        spellings = tokenize_script(script).spellings
        film_counts.update(set(filter(str.isalpha, spellings)) - IDENTITY_TERMS)
    common = sorted(film_counts, key=lambda word: (-film_counts[word], word))
    words = ["", *(word for word in common[: Vocabulary.MAX_WORDS - 1] if film_counts[word] > 1)]
    groups = np.array(list(map(get_group_index, words)), np.int8)

    word_vocabulary = Vocabulary(words, groups, np.zeros(1, np.int32))
    pairs_by_script = [
        np.unique(word_vocabulary.encode_script(script).encode_pairs())
        for script in track_progress(scripts, "Choosing pairs")
    ]
    pairs, pair_counts = np.unique(np.concatenate(pairs_by_script), return_counts=True)
    top_indices = np.argsort(-pair_counts, kind="stable")[: min(MAX_PAIRS, (pair_counts > 1).sum())]
    return Vocabulary(words, groups, np.union1d(word_vocabulary.pairs, pairs[top_indices]))
