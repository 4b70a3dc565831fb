"""Fetches certificates and labels from each provider in turn, until one has a rating."""

from contextlib import nullcontext

from ml.scale import get_rating_rank, get_strictest_rating, parse_certificate
from ratings.acquisition.checks import CheckResult, check_sources
from ratings.acquisition.progress import LOOKUP_PRIORITY, FilmProgress
from ratings.acquisition.quota import reserve_quota
from ratings.catalogue.metadata import record_metadata
from ratings.domain.labels import map_label_to_certificate
from ratings.models import Check, Film, Job
from ratings.models.evidence import MAX_LABEL_LENGTH
from ratings.predictions.evidence import store_certificates
from ratings.sources.client import CertificateClient, SourceMetadata


def check_certificate(job: Job) -> None:
    check_sources(job, "certificates", _fetch_certificate)


def _fetch_certificate(progress: FilmProgress, client: CertificateClient) -> CheckResult:
    name, film = client.service.name, progress.film
    ratings: list[str] = []
    has_quota = client.service.free_daily_limit
    with reserve_quota(name, progress.quota_tier) if has_quota else nullcontext():
        for metadata in client.fetch_metadata(film.pk):
            ratings += metadata.ratings
            save_title_metadata(film, name, metadata, ratings)
            labels = [
                (film.pk, country, label[:MAX_LABEL_LENGTH])
                for country, label in metadata.certificates
            ]
            store_certificates(labels, name, LOOKUP_PRIORITY)
    summary = ", ".join(dict.fromkeys(ratings))[:200]
    if any(map(map_label_to_certificate, ratings)):
        return CheckResult(Check.Outcome.FOUND, f"It gives {summary}.")
    note = f"It gives only {summary}." if summary else "No US rating."
    return CheckResult(Check.Outcome.MISSING, note)


def save_title_metadata(
    film: Film | str, source: str, metadata: SourceMetadata, ratings: list[str]
) -> Film:
    """Save `metadata` with the strictest of `ratings`. A certificate overrides a TV cut's label."""
    certificate = get_strictest_rating(map(parse_certificate, ratings))
    labels = {rating: mapped for rating in ratings if (mapped := map_label_to_certificate(rating))}
    label = max(labels, key=lambda rating: get_rating_rank(labels[rating]), default=None)
    if (metadata.kind or getattr(film, "kind", None)) == Film.Kind.SERIES:
        certificate = None
    reasons = (reason for reason in metadata.reasons if reason.startswith(f"Rated {certificate} "))
    return record_metadata(
        film,
        source,
        certificate=certificate,
        certificate_reason=next(reasons, None),
        label=None if certificate or not label else label.upper(),
        title=metadata.title,
        year=metadata.year,
        kind=metadata.kind,
        genres=metadata.genres,
        directors=metadata.directors,
        runtime_minutes=metadata.runtime_minutes,
        guide_levels=metadata.guide_levels,
    )
