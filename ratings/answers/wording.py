"""Formats answers for parents. Keep in sync with extension/badge/wording.js."""

from collections.abc import Sequence

from django.utils.text import get_text_list

from ml.scale import TOPIC_PHRASES
from ratings.answers.types import Answer

TOPIC_NAMES = {topic: phrase.capitalize() for topic, phrase in TOPIC_PHRASES.items()}
BASIS_NAMES = {
    "dialogue": "dialogue",
    "plot": "plot summary",
    "certificates": "certificates in other countries",
}
GENRES = (
    *("Action", "Adventure", "Animation", "Biography", "Comedy", "Crime", "Documentary", "Drama"),
    *("Family", "Fantasy", "Film-Noir", "History", "Horror", "Music", "Musical", "Mystery"),
    *("Romance", "Sci-Fi", "Sport", "Thriller", "War", "Western"),
)
REPORT_KIND_CHOICES = (
    ("too_low", "Too low: it is stronger than this"),
    ("too_high", "Too high: it is milder than this"),
    ("wrong_film", "Wrong film"),
)
RATING_DESCRIPTIONS = {
    "G": "for all ages",
    "PG": "some of it may not suit young children",
    "PG-13": "some of it may not suit children under 13",
    "R": "not for under-17s without an adult",
    "NC-17": "for adults only",
}


def format_badge_text(answer: Answer) -> str:
    rating, ceiling = answer.rating, answer.ceiling
    rating_range = f"{rating}–{ceiling}" if ceiling and ceiling != rating else f"{rating}"
    return {
        "official": rating_range,
        "reviewed": f"Reviewed {rating_range}",
        "predicted": f"Likely {rating_range}",
        "labelled": f"Label {_get_label(answer)}",
        "pending": "Checking…",
        "ambiguous": "Which one?",
        "unknown": "Unknown",
    }[answer.status]


def format_headline(answer: Answer) -> str:
    """Return a sentence that states the answer and its source."""
    if answer.rating is None:
        return "Matinee has no rating for this yet. That does not mean it is mild."
    source = {
        "official": "Officially rated",
        "reviewed": "A moderator judged this",
        "predicted": f"Predicted from its {format_basis(answer.basis)} to be",
        "labelled": f"Labelled {_get_label(answer)}, which is close to",
    }[answer.status]
    return f"{source} {answer.rating}: {RATING_DESCRIPTIONS[answer.rating]}."


def format_basis(basis: Sequence[str]) -> str:
    """Return a phrase such as "dialogue and plot summary"."""
    return get_text_list([BASIS_NAMES[name] for name in basis or ["dialogue"]], "and")


def _get_label(answer: Answer) -> str | None:
    return answer.film.label if answer.film else answer.rating
