"""Selects and downloads a title's subtitles from each provider in turn."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from ratings.acquisition.checks import NEGATIVE_CACHE_TTL, CheckResult, check_sources
from ratings.acquisition.downloads import (
    ScriptFile,
    complete_download,
    filter_downloadable,
    wait_for_ratings,
)
from ratings.acquisition.episodes import iter_sample_candidates, parse_episodes
from ratings.acquisition.progress import FilmProgress, get_usable_sources
from ratings.acquisition.quota import get_request_limit, require_quota
from ratings.acquisition.validation import validate_subtitles
from ratings.models import Check, Demand, Download, Film, Job, Source
from ratings.sources.client import SubtitleCandidate, SubtitleClient

# Per title and source, within NEGATIVE_CACHE_TTL.
MAX_REFUSED_DOWNLOADS = 3


def fetch_subtitles(job: Job) -> None:
    wait_for_ratings(job.key)
    check_sources(job, "subtitles", _fetch_from_source, _estimate_queue_delay)


def _fetch_from_source(progress: FilmProgress, client: SubtitleClient) -> CheckResult:
    film, name = progress.film, client.service.name
    is_series = film.kind == Film.Kind.SERIES
    candidates = (iter_sample_candidates if is_series else _iter_film_candidates)(progress, client)
    for download in _iter_downloads(progress, name, candidates):
        parse = parse_episodes if is_series else _parse_film
        complete_download(download, client, progress.quota_tier, parse)
        if download.state == Download.State.STORED and not is_series:
            return CheckResult(Check.Outcome.FOUND, f"Stored {download.name}.")
    if is_series and (count := film.scripts.filter(source=name, rejected=False).count()):
        return CheckResult(Check.Outcome.FOUND, f"Episodes stored: {count}.")
    tried = list(film.downloads.filter(source=name).order_by("pk"))
    if not tried:
        other = "other " if is_series and progress.scripts else ""
        return CheckResult(Check.Outcome.MISSING, f"It has no {other}full English subtitles.")
    faults = {download.fault or Check.Outcome.UNUSABLE for download in tried}
    outcome = Check.Outcome(faults.pop()) if len(faults) == 1 else Check.Outcome.UNUSABLE
    last_note = tried[-1].note or "It is stored already."
    return CheckResult(outcome, f"Files tried: {len(tried)}. The last: {last_note}")


def _iter_film_candidates(
    progress: FilmProgress, client: SubtitleClient
) -> Iterator[SubtitleCandidate]:
    film, name = progress.film, client.service.name
    # Checked before the search, so that a deferred job does not repeat the search every day.
    require_quota(Source.objects.get(pk=name), progress.quota_tier)
    yield from filter_downloadable(client.search_subtitles(film.pk), film, name)


def _parse_film(download: Download, content: bytes) -> list[ScriptFile]:
    validate_subtitles(content, download.film)
    return [ScriptFile(download.name, content)]


def _iter_downloads(
    progress: FilmProgress, source: str, candidates: Iterator[SubtitleCandidate]
) -> Iterator[Download]:
    """Yield unfinished downloads, then new ones, which are saved only after they use quota."""
    earlier = progress.film.downloads.filter(source=source).order_by("pk")
    yield from earlier.filter(state=Download.State.STARTED)

    window_start = timezone.now() - NEGATIVE_CACHE_TTL
    recent = earlier.filter(state=Download.State.REFUSED, created_at__gt=window_start)
    is_requested = bool(progress.demand and progress.demand.is_script_requested)
    remaining = max(MAX_REFUSED_DOWNLOADS - recent.count(), is_requested)
    while remaining > 0 and (candidate := next(candidates, None)):
        download = Download(
            film=progress.film,
            source=source,
            files=list(candidate.files),
            name="".join(filter(str.isprintable, candidate.name))[:255] or "subtitles",
            season=candidate.season,
            episode=candidate.episode,
        )
        yield download
        remaining -= download.state == Download.State.REFUSED


def _estimate_queue_delay(job: Job, progress: FilmProgress) -> timedelta:
    ahead = Q(priority__gt=job.priority) | Q(priority=job.priority, pk__lt=job.pk)
    job_count = Job.objects.filter(ahead, kind=job.kind).unfinished().count()
    quota_tier = max(progress.quota_tier, Demand.QuotaTier.COMMON)
    sources = [s for s in get_usable_sources().values() if "subtitles" in s.service.provides]
    daily_limit = sum(get_request_limit(source, quota_tier) for source in sources)
    return timedelta(days=job_count // max(daily_limit, 1))
