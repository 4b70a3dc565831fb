"""Splits ASCII text into word ids with numpy, several times faster than a dict lookup per word."""

from collections import defaultdict
from itertools import count
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

_NEW_LINE, _OPEN, _CLOSE = 1, 2, 3
# Everything but letters, brackets, line ends and the marks that censors use becomes NUL.
_BYTE_MAP = (
    {ord(letter): ord(letter) for letter in ascii_lowercase + "*_"}
    | {ord(letter.upper()): ord(letter) for letter in ascii_lowercase}
    | dict.fromkeys(b"#@$%&", ord("#"))
    | dict.fromkeys(b"([", _OPEN)
    | dict.fromkeys(b")]", _CLOSE)
    | {ord("\n"): _NEW_LINE}
)
_TRANSLATION_TABLE = bytes(_BYTE_MAP.get(byte, 0) for byte in range(256))
_KEY_BYTES = 8
# Indexed by word length. Longer words are masked to 0, and looked up in a dict instead.
_KEY_MASKS = np.array([*(256**length - 1 for length in range(_KEY_BYTES + 1)), 0], np.uint64)
_HASH_BITS = 16
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class SplitText(NamedTuple):
    """Every field but `spellings` has one entry per word."""

    spellings: list[str]  # lowercase, indexed by id
    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    lines: np.ndarray
    in_brackets: np.ndarray


def split_words(source: bytes) -> SplitText:
    data = b"\0" + source.translate(_TRANSLATION_TABLE) + bytes(_KEY_BYTES)
    codes = np.frombuffer(data, np.uint8)
    is_word = codes > _CLOSE
    # `data` has one leading byte, so these are offsets in `source`.
    starts, ends = np.flatnonzero(is_word[1:] != is_word[:-1]).reshape(-1, 2).T.copy()
    spellings, ids = _assign_ids(data[1:], starts, ends)

    is_delimiter = (codes != 0) & ~is_word
    is_delimiter[0] = True
    delimiters = np.flatnonzero(is_delimiter)
    word_counts = np.diff(starts.searchsorted(delimiters), append=len(starts))
    kinds = codes[delimiters]
    lines, in_brackets = (kinds == _NEW_LINE).cumsum(), kinds == _OPEN
    return SplitText(
        spellings, ids, starts, ends, lines.repeat(word_counts), in_brackets.repeat(word_counts)
    )


def _assign_ids(data: bytes, starts: np.ndarray, ends: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the distinct words of `data`, and each word's index among them."""
    # The 8 bytes at every offset, as overlapping integers.
    windows = np.ndarray(len(data) - _KEY_BYTES + 1, "<u8", data, strides=(1,))
    keys = windows[starts] & _KEY_MASKS.take(ends - starts, mode="clip")
    ordered = np.sort(keys)
    distinct = ordered[np.diff(ordered, prepend=np.uint64(0)) != 0]
    ids = _find_indices(distinct, keys)

    padded = np.zeros((len(distinct), 2), "<u8")
    padded[:, 0] = distinct
    padded[:, 1] = ord(" ")
    long_indices = np.flatnonzero(keys == 0)
    spans = map(slice, starts[long_indices].tolist(), ends[long_indices].tolist(), strict=True)
    long_words = map(data.__getitem__, spans)
    long_ids: dict[bytes, int] = defaultdict(count(len(distinct)).__next__)
    ids[long_indices] = np.fromiter(map(long_ids.__getitem__, long_words), np.intp)
    return (padded.tobytes().translate(None, b"\0") + b" ".join(long_ids)).decode().split(), ids


def _find_indices(distinct: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Return `distinct.searchsorted(keys)`, through a hash table where there is no collision."""
    if len(keys) < 1000 or not len(distinct):
        return distinct.searchsorted(keys)
    shift = np.uint64(64 - _HASH_BITS)
    table = np.zeros(2**_HASH_BITS, np.uint16)
    table[(distinct * _HASH_MULTIPLIER >> shift).view(np.int64)] = np.arange(len(distinct))
    indices = table[(keys * _HASH_MULTIPLIER >> shift).view(np.int64)].astype(np.intp)
    collisions = np.flatnonzero(distinct[indices] != keys)
    indices[collisions] = distinct.searchsorted(keys[collisions])
    return indices
