"""The rating scale and the topics, shared by the models and the server."""

import re
from collections.abc import Iterable

CERTIFICATES = ("G", "PG", "PG-13", "R", "NC-17")
# What models predict. R means "R or stricter": NC-17 films are too few to learn from.
RATINGS = CERTIFICATES[:4]
# The TV rating of an episode, in the order of RATINGS. TV-G includes TV-Y and TV-Y7.
TV_RATINGS = ("TV-G", "TV-PG", "TV-14", "TV-MA")

KINDS = ("film", "short", "episode")
# The kinds of evidence that a prediction can rest on.
BASES = ("dialogue", "plot", "certificates")

TOPIC_PHRASES = {
    "sex": "sex and nudity",
    "violence": "violence",
    "profanity": "language",
    "substances": "drink and drugs",
    "frightening": "frightening scenes",
}
TOPICS = tuple(TOPIC_PHRASES)
LEVELS = ("none", "mild", "moderate", "severe")

TopicLevels = dict[str, int]

_CERTIFICATE_BY_SPELLING = {name.replace("-", ""): name for name in CERTIFICATES}
_NOT_RATED = {"NR", "UR", "NOTRATED", "UNRATED", "APPROVED", "PASSED"}
# What other programs write for an empty cell, such as "N/A" and "\\N".
_MISSING = {"", "N", "NA", "NAN", "NONE", "NULL"}
# People also put these in an mpaa column: TV labels, ages such as "16+", and retired ratings.
_OTHER_LABEL = re.compile(r"TV(?:Y7?|G|PG|1[34]|MA)(?:FV|[DLSV]*)|ALL|M|GP|MPG|X|MA1[37]|AO")
_AGE_LABEL = re.compile(
    r"\d\d? ?\+|\+\d\d?|[A-Z]{2} ?: ?\S.*|(?!PG|NC)[A-Z]{1,5}[ :/-]{0,2}\d\d?\+?", re.IGNORECASE
)


def parse_certificate(text: str) -> str | None:
    """Return the MPA certificate that `text` spells ("pg13", "PG 13"), or None."""
    return _CERTIFICATE_BY_SPELLING.get(normalize_label(text))


def get_tv_rank(label: str) -> int | None:
    """Return the index in TV_RATINGS of a US TV label, or None for any other text."""
    match = re.fullmatch(r"TV(?:(Y7?|G)|(PG)|(1[34])|(MA))(?:FV|[DLSV]*)", normalize_label(label))
    return match.lastindex - 1 if match and match.lastindex else None


def parse_mpaa_cell(cell: str) -> tuple[str | None, str | None]:
    """Return the certificate in a table's mpaa cell, or else the other label that it holds."""
    spelling = normalize_label(cell)
    if spelling in _MISSING or spelling in _CERTIFICATE_BY_SPELLING:
        return parse_certificate(cell), None
    # A bare number in this column is more likely a score than an age.
    if spelling in _NOT_RATED or _OTHER_LABEL.fullmatch(spelling) or _AGE_LABEL.fullmatch(cell):
        return None, cell
    raise ValueError(f"mpaa '{cell[:40]}' is not {', '.join(CERTIFICATES)} or a known label")


def normalize_label(text: str) -> str:
    return re.sub(r"[\W_]", "", text).upper()


def get_rating_rank(rating: str) -> int:
    """Return the index of `rating` in CERTIFICATES; higher is stricter."""
    return CERTIFICATES.index(rating)


def is_stricter(rating: str | None, other: str | None) -> bool:
    """Return True if both ratings are set, and `rating` is the stricter."""
    return bool(rating and other and get_rating_rank(rating) > get_rating_rank(other))


def get_predictable_rank(certificate: str) -> int:
    """Return the index in RATINGS, where NC-17 counts as R."""
    return min(get_rating_rank(certificate), len(RATINGS) - 1)


def get_strictest_rating(ratings: Iterable[str | None]) -> str | None:
    """Return the strictest of `ratings`, ignoring None."""
    return max(filter(None, ratings), key=get_rating_rank, default=None)


def get_highest_levels(estimates: Iterable[TopicLevels | None]) -> TopicLevels | None:
    """Return the highest level of each topic, or None unless every topic has one."""
    highest: TopicLevels = {}
    for estimate in filter(None, estimates):
        for topic, level in estimate.items():
            highest[topic] = max(level, highest.get(topic, 0))
    return {topic: highest[topic] for topic in TOPICS} if highest.keys() >= {*TOPICS} else None
