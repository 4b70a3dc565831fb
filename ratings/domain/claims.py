"""Stores each source's metadata for a title as a claim, and resolves conflicts between claims."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ml.scale import get_rating_rank, parse_certificate
from ratings.domain.labels import RETIRED_PG_LABELS, map_label_to_certificate
from ratings.domain.normalization import build_match_key
from ratings.domain.title_parsing import parse_title_variants

METADATA_FIELDS = (
    *("title", "year", "end_year", "kind", "genres", "directors", "runtime_minutes", "votes"),
    *("certificate", "certificate_reason", "label", "guide_levels"),
)
ADMIN_SOURCE = "admin"
IMDB_DATASET_SOURCE = "imdb_datasets"
WIKIDATA_SOURCE = "wikidata"
# Each is followed by a file's identity, so that a file can replace only its own claim.
FILE_SOURCE_PREFIX = "file:"
MANIFEST_SOURCE_PREFIX = "manifest:"
# A certificate value that retracts the source's earlier certificate.
NO_CERTIFICATE = "none"
# Stores give the year of release, and IMDb that of the premiere.
MAX_YEAR_GAP = 1

_STATED_CERTIFICATE = re.compile(r"Rated (\S+) for\b", re.IGNORECASE)

# A subset of METADATA_FIELDS, plus "source". A film stores one claim per source, oldest first.
Claim = dict[str, Any]


def get_claim(claims: Sequence[Claim], source: str) -> Claim:
    return next((claim for claim in claims if claim["source"] == source), {})


def merge_claim(claims: Sequence[Claim], source: str, metadata: dict[str, Any]) -> list[Claim]:
    """Return `claims` with `metadata` merged into the claim of `source`, keeping omitted fields."""
    previous = get_claim(claims, source)
    claim = {**previous, **metadata, "source": source}
    has_new_certificate = previous.get("certificate") not in (None, claim.get("certificate"))
    if claim.get("certificate") == NO_CERTIFICATE:
        del claim["certificate"]
        claim.pop("certificate_reason", None)
    elif has_new_certificate and "certificate_reason" not in metadata:
        claim.pop("certificate_reason", None)
    if claim == previous:
        return list(claims)
    return [*(other for other in claims if other is not previous), claim]


def resolve_claims(claims: Sequence[Claim]) -> dict[str, tuple[Any, str]]:
    """Return the effective value and its source for each claimed field."""
    claims = sorted(claims, key=_get_precedence)
    identified = filter_identified_claims(claims)
    kind, kind_source = _resolve_kind(identified)
    accepted = [claim for claim in identified if claim.get("kind", kind) == kind]
    resolved = {
        field: (value, claim["source"]) for claim in accepted for field, value in claim.items()
    }
    del resolved["source"]
    if kind:
        resolved["kind"] = kind, kind_source
    if len(claims) > 1 or kind == "series":
        resolved |= _resolve_ratings(claims, accepted, kind)
    edits = claims[-1] if claims[-1]["source"] == ADMIN_SOURCE else {}
    resolved |= {field: (edits[field], ADMIN_SOURCE) for field in edits if field != "source"}
    if "certificate" in resolved and "certificate_reason" not in edits:
        resolved["certificate_reason"] = _resolve_reason(accepted, resolved["certificate"][0])
    return resolved


def resolve_values(claims: Sequence[Claim]) -> dict[str, Any]:
    """Return `resolve_claims` without the sources. The result may have other keys too."""
    if len(claims) == 1 and "certificate" not in claims[0]:
        return claims[0]  # Most of a large import, and there is nothing to resolve.
    return {field: value for field, (value, _) in resolve_claims(claims).items()}


def filter_identified_claims(claims: Sequence[Claim]) -> Sequence[Claim]:
    """Drop the claims of files that a service's title and year show to have the wrong id."""
    from_services = [
        claim
        for claim in claims
        if not _is_from_file(claim) and claim["source"] not in (ADMIN_SOURCE, WIKIDATA_SOURCE)
    ]
    return [
        claim
        for claim in claims
        if not (_is_from_file(claim) and describes_other_title(claim, from_services))
    ]


def describes_other_title(claim: Claim, others: Sequence[Claim]) -> bool:
    """Return True if both the title and the year of `claim` disagree with all of `others`."""
    years = [other["year"] for other in others if other.get("year")]
    titles = [other["title"] for other in others if other.get("title")]
    if not (years and titles and claim.get("year") and claim.get("title")):
        return False
    if any(abs(claim["year"] - year) <= MAX_YEAR_GAP for year in years):
        return False
    keys = _build_variant_keys(claim["title"])
    return all(keys.isdisjoint(_build_variant_keys(title)) for title in titles)


def get_strictness_key(rating: str) -> tuple[float, str]:
    """Return a sort key that orders certificates and labels from unmapped to strictest."""
    if rating in RETIRED_PG_LABELS:
        # Stricter than PG until a prediction clears the film, and never stricter than PG-13.
        return get_rating_rank("PG") + 0.5, rating
    certificate = map_label_to_certificate(rating)
    return (get_rating_rank(certificate) if certificate else -1), rating


def _build_variant_keys(title: str) -> set[str]:
    return {build_match_key(variant.title) for variant in parse_title_variants(title)}


def _is_from_file(claim: Claim) -> bool:
    return claim["source"].startswith((FILE_SOURCE_PREFIX, MANIFEST_SOURCE_PREFIX))


def _get_precedence(claim: Claim) -> int:
    """Return the precedence for fields other than ratings. Ties go to the latest claim."""
    source = claim["source"]
    if _is_from_file(claim):
        return int(source.startswith(FILE_SOURCE_PREFIX))
    return {ADMIN_SOURCE: 4, IMDB_DATASET_SOURCE: 3, WIKIDATA_SOURCE: 0}.get(source, 2)


def _resolve_kind(claims: Sequence[Claim]) -> tuple[str | None, str]:
    """Return the kind and its source. Among files "film" wins, since series ids are often wrong."""
    with_kind = [claim for claim in claims if "kind" in claim]
    if not with_kind:
        return None, ""
    best = with_kind[-1]
    if best["kind"] == "series" and _is_from_file(best):
        for claim in claims:
            if _describes_film(claim, best):
                return "film", claim["source"]
    return best["kind"], best["source"]


def _describes_film(claim: Claim, series: Claim) -> bool:
    if "kind" in claim:
        return claim["kind"] == "film"
    if claim["source"] == ADMIN_SOURCE:
        return False
    # A file with no kind column lists films, unless the row matches this series.
    return "certificate" in claim or not _is_same_title(claim, series)


def _resolve_ratings(
    claims: Sequence[Claim], accepted: Sequence[Claim], kind: str | None
) -> dict[str, tuple[Any, str]]:
    # A series shows only its label, so a certificate given to one counts as a label.
    label_fields = ("label", "certificate") if kind == "series" else ("label",)
    disputed = [claim for claim in claims if _has_strict_label_for(claim, accepted)]
    resolved: dict[str, tuple[Any, str]] = {}
    for field, rating_fields in (("certificate", ("certificate",)), ("label", label_fields)):
        if ratings := _collect_ratings(claims, rating_fields):
            # A claim with the wrong id may make a rating stricter, but never supplies one.
            own_ratings = _collect_ratings(accepted, rating_fields)
            if not any(map_label_to_certificate(rating) for rating, _ in own_ratings):
                ratings = own_ratings + _collect_ratings(disputed, rating_fields)
            resolved[field] = max(ratings, key=lambda r: get_strictness_key(r[0]), default=("", ""))
    return resolved


def _has_strict_label_for(claim: Claim, accepted: Sequence[Claim]) -> bool:
    """Return True if `claim` has a label above PG, and only its kind can be in dispute."""
    is_strict = get_strictness_key(claim.get("label", ""))[0] > get_rating_rank("PG")
    return is_strict and all(_is_same_title(claim, other) for other in accepted)


def _is_same_title(claim: Claim, other: Claim) -> bool:
    titles = {build_match_key(item["title"]) for item in (claim, other) if "title" in item}
    years = {item["year"] for item in (claim, other) if "year" in item}
    return len(titles) <= 1 and len(years) <= 1


def _resolve_reason(claims: Sequence[Claim], certificate: str) -> tuple[str, str]:
    """Return the stated reason for `certificate` and its source, never another certificate's."""
    for claim in reversed(claims):
        if certificate and (reason := claim.get("certificate_reason")):
            match = _STATED_CERTIFICATE.match(reason)
            explained = claim.get("certificate") or (match and parse_certificate(match[1]))
            if explained in (None, certificate):
                return reason, claim["source"]
    return "", ""


def _collect_ratings(claims: Iterable[Claim], fields: Sequence[str]) -> list[tuple[str, str]]:
    return [
        (claim[field], claim["source"]) for claim in claims for field in fields if claim.get(field)
    ]
