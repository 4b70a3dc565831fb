"""Parses a row of a catalogue CSV into metadata. Invalid cells raise ValueError."""

import re
from typing import Any

from ml.manifest import split_names
from ml.scale import parse_mpaa_cell
from ml.tables import parse_integer_cell
from ratings.catalogue.progress import ImportProgress
from ratings.domain.claims import NO_CERTIFICATE, get_strictness_key
from ratings.domain.labels import canonicalize_label, is_known_label
from ratings.domain.normalization import normalize_title
from ratings.models.catalogue import MAX_TITLE_LENGTH
from ratings.models.film import IMDB_ID_PATTERN

COLUMNS = (
    *("imdb_id", "title", "year", "end_year", "kind", "mpaa", "other_certificate", "rating_reason"),
    *("genres", "directors", "runtime_minutes", "imdb_votes"),
)
VALID_YEARS = range(1870, 2201)

_IMDB_ID = re.compile(IMDB_ID_PATTERN)
_YEAR_SPAN = re.compile(r"(\d{4}) ?[-–—] ?(\d{4})?")
# What other programs write for an empty cell. Titles are exempt: there is a film called "None".
_MISSING = {"n/a", "#n/a", "na", "nan", "none", "null", "\\n", "-", "–", "—"}
_KINDS = {
    **dict.fromkeys(("film", "movie", "tvmovie", "short"), "film"),
    **dict.fromkeys(("series", "show", "tv", "tvseries", "tvshow", "tvminiseries"), "series"),
}


def is_missing(cell: str) -> bool:
    return not cell or cell.lower() in _MISSING


def parse_imdb_id(cell: str) -> str:
    imdb_id = re.sub(r".*imdb\.com/.*title/(tt\d+).*", r"\1", cell.lower()) if "/" in cell else cell
    if not _IMDB_ID.match(imdb_id := imdb_id.lower()):
        raise ValueError(f"imdb_id '{cell[:40]}' does not look like tt0133093")
    return imdb_id


def parse_title(cell: str) -> str:
    title = " ".join(cell.replace("\0", "").split())
    if not 0 < len(title) <= MAX_TITLE_LENGTH:
        raise ValueError(f"the title must have 1 to {MAX_TITLE_LENGTH} characters")
    return title


def parse_metadata(cells: dict[str, str]) -> dict[str, Any]:
    """Return the metadata fields that the row has values for."""
    given = {name: cell for name, cell in cells.items() if cell and not is_missing(cell)}
    if span := _YEAR_SPAN.fullmatch(given.get("year", "")):
        given["year"], given["end_year"] = span[1], span[2] or ""
    metadata = {
        "title": parse_title(cells["title"]),
        "year": parse_integer_cell(given, "year", VALID_YEARS),
        "end_year": parse_integer_cell(given, "end_year", VALID_YEARS),
        "kind": _parse_kind(given["kind"]) if "kind" in given else None,
        "genres": _join_names(given.get("genres", ""), "[|,;]"),
        "directors": _join_names(given.get("directors", ""), "[|;]"),
        "runtime_minutes": parse_integer_cell(given, "runtime_minutes", range(100_000)),
        "votes": parse_integer_cell(given, "imdb_votes", range(2**31)),
        "certificate_reason": given.get("rating_reason"),
        **parse_ratings(given.get("mpaa", ""), given.get("other_certificate", "")),
    }
    return {name: value for name, value in metadata.items() if value}


def parse_ratings(mpaa: str, other: str) -> dict[str, str]:
    """Return the certificate and the label, from the mpaa and other_certificate cells."""
    certificate, mpaa_label = parse_mpaa_cell(mpaa) if mpaa else (None, None)
    labels = split_names(f"{other}|{mpaa_label or ''}", "[|]") if other or mpaa_label else ()
    label = max(map(canonicalize_label, labels), key=get_strictness_key, default="")
    return {"certificate": NO_CERTIFICATE if mpaa_label else certificate or "", "label": label}


def report_unknown_label(label: str | None, progress: ImportProgress) -> None:
    if label and not is_known_label(label):
        progress.record_notice(
            f"The label '{label[:60]}' is not recognised, so it limits nothing. "
            "Give its country, as in GB:15, or an age, as in 16+."
        )


def _parse_kind(cell: str) -> str:
    if kind := _KINDS.get(normalize_title(cell)):
        return kind
    raise ValueError(f"kind '{cell[:40]}' is neither film nor series")


def _join_names(cell: str, separators: str) -> str:
    return "|".join(split_names(cell, separators)) if cell else ""
