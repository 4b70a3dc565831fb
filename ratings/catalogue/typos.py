"""Finds the indexed keys that are one typo away from a search, by index lookups alone."""

from collections.abc import Sequence
from string import ascii_lowercase, digits

from rapidfuzz.distance import OSA

from ratings.domain.normalization import build_match_key

# Shorter text is one typo away from too many titles.
MIN_LENGTH = 4
MAX_LENGTH = 100


def generate_edits(text: str) -> set[str]:
    """Return `text` with each deletion, transposition, substitution and insertion of a letter."""
    if not MIN_LENGTH <= len(text) <= MAX_LENGTH:
        return set()
    splits = [(text[:index], text[index:]) for index in range(len(text) + 1)]
    edits = {left + right[1:] for left, right in splits}
    edits |= {left + right[1::-1] + right[2:] for left, right in splits}
    edits |= {
        left + character + right[skipped:]
        for left, right in splits
        for character in ascii_lowercase + digits
        for skipped in (0, 1)
    }
    return edits - {text}


def generate_title_keys(words: Sequence[str]) -> set[str]:
    """Return the match keys of the titles that `words` may be a misspelling of."""
    # The words are edited, not the key, since a typo in "the" or "two" changes the key further.
    text = " ".join(words)
    spaced = {
        f"{text[:index]} {text[index + skipped :]}"
        for index in range(len(text))
        for skipped in (0, 1)
    }
    edits = generate_edits(text)
    return {*map(build_match_key, edits | spaced)} if edits else set()


def is_misspelling(term: str, word: str) -> bool:
    return len(term) >= MIN_LENGTH and OSA.distance(term, word, score_cutoff=1) <= 1
