"""Normalizes titles for comparison.

Match keys are stored, so changing them requires a migration that recomputes them.
"""

import re

from anyascii import anyascii

MAX_KEY_LENGTH = 120
MAX_WORD_LENGTH = 20
ARTICLES = frozenset({"the", "a", "an"})
# A str.translate table that deletes these symbols.
TRADE_MARKS = str.maketrans("", "", "™®©")

_CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty"
)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_ORDINALS = "1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th"
_ORDINAL_WORDS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_NUMERALS = {word: str(number) for number, word in enumerate(_ROMAN.split(), 1)}
_CANONICAL_WORDS = {
    **{word: str(number) for number, word in enumerate(_CARDINALS.split(), 1)},
    **_NUMERALS,
    **dict(zip(_ORDINAL_WORDS.split(), _ORDINALS.split(), strict=True)),
    **dict.fromkeys(("part", "pt", "vol", "volume", "chapter"), ""),
    "versus": "vs",
    "doctor": "dr",
    "mister": "mr",
    "saint": "st",
    "brothers": "bros",
}
_WORD = re.compile(r"[a-z0-9]+")
_INITIALS = re.compile(r"\b[a-z](?:[.*-][a-z]\b)+")
_TRAILING_ARTICLE = re.compile(r"(.+), (the|an?)")


def tokenize_title(title: str) -> list[str]:
    """Return lower-case ASCII words: "Ocean's Café & Bar" gives oceans, cafe, and, bar."""
    text = (title if title.isascii() else anyascii(title.translate(TRADE_MARKS))).lower().strip()
    if "," in text and (inverted := _TRAILING_ARTICLE.fullmatch(text)):
        text = f"{inverted[2]} {inverted[1]}"
    if "." in text or "*" in text or "-" in text:
        # Joined, so that the A of "A.I." is no article and its I no numeral.
        text = _INITIALS.sub(lambda initials: initials[0][::2], text)
    text = text.replace("&", " and ").replace(" + ", " and ")
    return _WORD.findall(text.replace("'", "").replace("`", ""))


def normalize_title(title: str) -> str:
    """Return `title` without case, accents, spaces or punctuation."""
    return "".join(tokenize_title(title))


def normalize_word(word: str) -> str:
    """Return the canonical form of `word`: "2" for "two" and "ii", and "" for "part"."""
    return _CANONICAL_WORDS.get(word, word)


def build_match_key(title: str) -> str:
    """Return a key that, beyond `normalize_title`, ignores a leading article and number formats."""
    return _join_key(title, tokenize_title(title))


def build_index_terms(title: str) -> tuple[str, set[str]]:
    """Return the match key of `title`, and the words under which it is indexed for search."""
    tokens = tokenize_title(title)
    words = {word[:MAX_WORD_LENGTH] for word in tokens if word not in ARTICLES}
    if not words.isdisjoint(_CANONICAL_WORDS):
        words |= set(filter(None, map(normalize_word, words)))
    return _join_key(title, tokens), words


def _join_key(title: str, words: list[str]) -> str:
    if "episode" in words[1:-2]:  # The episode name makes its number redundant.
        index = words.index("episode", 1)
        if normalize_word(words[index + 1]).isdecimal():
            del words[index : index + 2]
    if len(words) > 1 and words[0] in ARTICLES:
        del words[0]
    # "X" and "I, Robot" start with no numeral.
    first = words.pop(0) if words and words[0] in _NUMERALS else ""
    key = first + "".join(map(normalize_word, words)) or "".join(words)
    # Some titles, such as "$", have no letter or digit.
    return (key or "".join(filter(str.isprintable, title)).strip())[:MAX_KEY_LENGTH]
