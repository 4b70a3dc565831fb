"""Tokenizes a script once, for all rules and the model."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from ml.profanity import WordCache, classify_profanity, find_joined_profanity
from ml.scripts.script import Script
from ml.text import censoring, senses
from ml.text.splitting import SplitText, split_words

_IS_AMBIGUOUS, _HAS_MARKS, _IS_COARSE = 1, 2, 4
_AMBIGUOUS_WORDS = senses.AMBIGUOUS_WORDS | censoring.CENSOR_WORDS
_CONTEXT_LENGTH = 60
# Longer text is tokenized in chunks, which bounds the size of temporary arrays.
_CHUNK_LENGTH = 500_000
_MAX_CONTEXT_LOOKUPS = 5000  # per chunk; bounds the time. Real films need a few hundred.


@dataclass(frozen=True)
class TokenizedScript:
    """A script's tokens, as parallel arrays with one entry per token."""

    spellings: list[str]  # indexed by id; two ids may share a spelling
    ids: np.ndarray
    lines: np.ndarray  # index into Script.lines
    in_brackets: np.ndarray  # True inside brackets, where captions describe sounds
    coarse_counts: Counter[str]  # token counts by classify_profanity's category

    def __len__(self) -> int:
        return len(self.ids)

    def map_to_tokens(self, per_spelling: list, dtype: type) -> np.ndarray:
        """Expand `per_spelling`, indexed by id, to one value per token."""
        return np.array(per_spelling, dtype)[self.ids]


class CoarseWord(NamedTuple):
    """A profanity, slur or censored word at `line[start:end]`."""

    start: int
    end: int
    category: str  # from classify_profanity


def tokenize_script(script: Script) -> TokenizedScript:
    return _tokenize_cached(tuple(script.lines))


def find_coarse_words(line: str) -> list[CoarseWord]:
    """Return the words of `line` that count toward a script's profanity totals, in order."""
    words, split, keep = _tokenize_text(line)
    tokens = zip(words.ids, split.starts[keep].tolist(), split.ends[keep].tolist(), strict=True)
    return [
        CoarseWord(start, end, category)
        for token_id, start, end in tokens
        if (category := classify_profanity(words.spellings[token_id]))
    ]


@lru_cache(maxsize=1)
def _tokenize_cached(script_lines: tuple[str, ...]) -> TokenizedScript:
    chunk_count = sum(map(len, script_lines)) // _CHUNK_LENGTH + 1
    if chunk_count == 1:
        return _tokenize_text("\n".join(script_lines))[0]
    spellings: list[str] = []
    coarse_counts: Counter[str] = Counter()
    chunks = []
    chunk_size = len(script_lines) // chunk_count + 1
    for start in range(0, len(script_lines), chunk_size):
        words = _tokenize_text("\n".join(script_lines[start : start + chunk_size]))[0]
        ids, lines = words.ids + len(spellings), words.lines + start
        chunks.append((ids.astype(np.int32), lines.astype(np.int32), words.in_brackets))
        spellings += words.spellings
        coarse_counts += words.coarse_counts
    ids, lines, in_brackets = map(np.concatenate, zip(*chunks, strict=True))
    return TokenizedScript(spellings, ids, lines, in_brackets, coarse_counts)


def _tokenize_text(text: str) -> tuple[TokenizedScript, SplitText, np.ndarray | slice]:
    """Return the tokens of `text`, its raw words, and an index that selects the former."""
    source = censoring.replace_inner_marks(text.encode("ascii", "replace"))
    split = split_words(source)
    spellings, ids = split.spellings, split.ids
    flags = np.frombuffer(bytes(map(_get_flags, spellings)), np.uint8)

    indices = np.flatnonzero((flags & _IS_AMBIGUOUS).view(bool)[ids])[:_MAX_CONTEXT_LOOKUPS]
    resolved_ids: dict[str, int] = defaultdict(count(len(spellings)).__next__)
    for index, start in zip(indices.tolist(), split.starts[indices].tolist(), strict=True):
        spelling = spellings[ids[index]]
        if (token := _resolve_token(source, start, spelling)) != spelling:
            ids[index] = resolved_ids[token]
    spellings += resolved_ids

    empty_ids = [resolved_ids[""]] if "" in resolved_ids else []
    for token_id in np.flatnonzero(flags & _HAS_MARKS).tolist():
        spellings[token_id] = censoring.uncensor_word(spellings[token_id])
        if not spellings[token_id]:
            empty_ids.append(token_id)
    keep = np.isin(ids, empty_ids, invert=True) if empty_ids else slice(None)
    candidate_ids = [*np.flatnonzero(flags).tolist(), *resolved_ids.values()]
    counts = _count_coarse_words(spellings, ids, candidate_ids)
    lines, in_brackets = split.lines[keep], split.in_brackets[keep]
    return TokenizedScript(spellings, ids[keep], lines, in_brackets, counts), split, keep


def _count_coarse_words(
    spellings: list[str], ids: np.ndarray, candidate_ids: list[int]
) -> Counter[str]:
    use_counts = np.bincount(ids, minlength=len(spellings))[candidate_ids].tolist()
    counts: Counter[str] = Counter()
    for token_id, use_count in zip(candidate_ids, use_counts, strict=True):
        if use_count and (category := classify_profanity(spellings[token_id])):
            counts[category] += use_count
    return counts


def _compute_flags(spelling: str) -> int:
    if spelling.isalpha():
        is_ambiguous = spelling in _AMBIGUOUS_WORDS or find_joined_profanity(spelling) is not None
        return is_ambiguous | _IS_COARSE * bool(classify_profanity(spelling))
    is_symbol_run = len(spelling) > 1 and not spelling.strip("*#_")
    return _HAS_MARKS | (is_symbol_run or spelling.strip("*") in censoring.LABELS)


_get_flags = WordCache(_compute_flags).__getitem__


def _resolve_token(source: bytes, start: int, spelling: str) -> str:
    """Return the token for the ambiguous `spelling` at `start`, or "" if it is not a word."""
    end = start + len(spelling)
    if (label := spelling.strip("*")) in censoring.LABELS:  # "*beep*"
        start += spelling.index(label)
        end, spelling = start + len(label), label
    before = source[max(start - _CONTEXT_LENGTH, 0) : start].rpartition(b"\n")[2].decode()
    word = source[start:end].decode()
    after = source[end : end + _CONTEXT_LENGTH].partition(b"\n")[0].decode()
    if spelling in censoring.CENSOR_WORDS:
        return censoring.resolve_censor_word(before, word, after)
    if not spelling.strip("*#_"):
        return censoring.resolve_symbols(before, word, after)
    innocent_token = senses.find_innocent_sense(before, word, after)
    return innocent_token or find_joined_profanity(word) or spelling
