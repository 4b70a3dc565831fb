"""Maps TV labels, ages and other countries' labels, by the table shared with the extension."""

import json
import re
from functools import lru_cache

from django.conf import settings

from ml.scale import normalize_label

# Before PG-13 existed, these meant what PG did. On a later title, M is Australia's.
RETIRED_PG_LABELS = ("M", "GP", "M/PG")

# The category of a known label that implies no certificate, such as France's "Tous publics",
# which is given to many R films.
_NO_RATING = "none"
_CATEGORIES = ("G", "PG", _NO_RATING, "PG-13", "R", "NC-17")

_RULES = json.loads((settings.EXTENSION_DIR / "rules" / "labels.json").read_bytes())
CERTIFICATE_BY_LABEL: dict[str, str] = _RULES["certificate_by_label"]
_AGE_RANGES: dict[int, str] = {row["min_age"]: row["certificate"] for row in _RULES["age_ranges"]}
_AGE_PATTERN = re.compile(_RULES["age_pattern"], re.IGNORECASE)
_COUNTRY_PATTERN = re.compile(_RULES["country_pattern"], re.IGNORECASE)
# Content descriptors may follow a TV label: TV-MA-LSV.
_TV_DESCRIPTOR_PATTERN = re.compile(_RULES["tv_descriptor_pattern"])


_US_SPELLINGS = {normalize_label(label): label for label in CERTIFICATE_BY_LABEL}
_UNRATED_LABELS = {*map(normalize_label, _RULES["unrated_labels"])}
_COUNTRY_CODES = {
    normalize_label(name): code
    for code, country in _RULES["countries"].items()
    for name in (code, *country["names"])
}
_CATEGORY_BY_COUNTRY_AND_LABEL: dict[tuple[str | None, str], str] = {
    (code, normalize_label(label)): category
    for code, country in _RULES["countries"].items()
    for category, labels in country["labels"].items()
    for label in labels
}


def map_label_to_certificate(label: str) -> str | None:
    """Return the certificate that `label` maps to, or None for labels such as "Not Rated"."""
    category = _find_category(label)
    return None if category == _NO_RATING else category


def is_known_label(label: str) -> bool:
    return _find_category(label) is not None


def canonicalize_label(text: str) -> str:
    """Return the usual spelling of an American label ("us:tv ma" gives "TV-MA"), else `text`."""
    country, label = _split_country(text)
    is_american = country == "US" or label == text
    return _US_SPELLINGS.get(normalize_label(label), text) if is_american else text


def find_country_code(name: str) -> str | None:
    """Return the ISO 3166 code for a listed country's code or English name."""
    return _COUNTRY_CODES.get(normalize_label(name))


def get_label_topic_ceilings(label: str) -> dict[str, int] | None:
    """Return the topic levels that a children's TV label implies, or None for other labels."""
    return _RULES["topic_ceilings_by_label"].get(label)


@lru_cache(maxsize=1024)
def _find_category(text: str) -> str | None:
    country, label = _split_country(text.strip())
    return (
        _CATEGORY_BY_COUNTRY_AND_LABEL.get((country, normalize_label(label)))
        or _find_common_category(label)
        or _find_strictest_category(label)
    )


def _split_country(text: str) -> tuple[str | None, str]:
    if not (match := _COUNTRY_PATTERN.match(text)):
        return None, text
    country = find_country_code(match[1])
    return country, match[2] if country or ":" in text else text


def _find_common_category(label: str) -> str | None:
    """Look up an American label or an age."""
    normalized = _TV_DESCRIPTOR_PATTERN.sub(r"\1", normalize_label(label))
    if normalized in _US_SPELLINGS:
        return CERTIFICATE_BY_LABEL[_US_SPELLINGS[normalized]]
    if match := _AGE_PATTERN.match(label):
        return _AGE_RANGES[max(age for age in _AGE_RANGES if age <= int(match[1]))]
    return _NO_RATING if normalized in _UNRATED_LABELS else None


def _find_strictest_category(label: str) -> str | None:
    """Look up `label` in every country."""
    normalized = normalize_label(label)
    categories = [
        category
        for (_, other), category in _CATEGORY_BY_COUNTRY_AND_LABEL.items()
        if other == normalized and not normalized.isdecimal()
    ]
    # A single letter may be a content descriptor, so it never proves a title mild.
    if categories and len(normalized) == 1:
        categories.append(_NO_RATING)
    return max(categories, key=_CATEGORIES.index, default=None)
