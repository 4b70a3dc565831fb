"""Fetches the catalogue's plots in the background, most voted first.

The scan has no cursor: it skips the films that have a plot or an unexpired check.
"""

import time
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from ratings.acquisition.checks import run_check
from ratings.acquisition.plots import download_plot
from ratings.acquisition.progress import STEPS
from ratings.acquisition.unknown_titles import JOB_KIND as TITLE_JOB_KIND
from ratings.jobs.queue import JobDeferredError, enqueue_jobs
from ratings.models import Check, Film, Job, Plot, Source, StaleTitle

JOB_KIND = "scan_plots"
SOURCE = "wikipedia"
# IMDb lists over a million films, and few beyond this rank have an article.
MAX_SCANNED_FILMS = 200_000
BATCH_SIZE = 50
MAX_RUN_SECONDS = 30
YIELD_DELAY = timedelta(seconds=5)
ERROR_DELAY = timedelta(minutes=1)
LOOKUP_JOB_KINDS = (TITLE_JOB_KIND, *(kind for kind, _ in STEPS.values()))


class ScanProgress(NamedTuple):
    is_enabled: bool
    checked_count: int
    plot_count: int
    # Titles whose plot or certificates are waiting for the model.
    unrated_count: int
    job: Job | None


def get_scan_progress() -> ScanProgress:
    return ScanProgress(
        Source.objects.is_usable(SOURCE),
        Check.objects.filter(source=SOURCE).exclude(outcome__in=Check.UNFINISHED).count(),
        Plot.objects.count(),
        StaleTitle.objects.count(),
        Job.objects.filter(kind=JOB_KIND).first(),
    )


def queue_plot_scan() -> None:
    is_queued = Job.objects.filter(kind=JOB_KIND).unfinished().exists()
    if not is_queued and Source.objects.is_usable(SOURCE) and _get_unchecked_films().exists():
        enqueue_jobs(JOB_KIND, ["catalogue"])


def scan_plots(job: Job) -> None:
    deadline = time.monotonic() + MAX_RUN_SECONDS
    _yield_to_lookups()
    while films := list(_get_unchecked_films()[:BATCH_SIZE]):
        for film in films:
            check = run_check(film, SOURCE, partial(download_plot, film), is_background=True)
            if check is None or check.outcome in (Check.Outcome.BLOCKED, Check.Outcome.BAD_KEY):
                return job.report_progress("Stopped, because Wikipedia is off or refuses requests.")
            if check.outcome == Check.Outcome.WAITING:
                raise JobDeferredError(check.expires_at, check.note)
            if check.outcome in (Check.Outcome.RETRYING, Check.Outcome.FAILED):
                raise JobDeferredError(timezone.now() + ERROR_DELAY, check.note)
            _yield_to_lookups()
            if time.monotonic() > deadline:
                raise JobDeferredError(timezone.now(), f"Reached {film}.")
    job.report_progress("Every film has been checked.")


def _yield_to_lookups() -> None:
    """Defer the scan while a lookup's job is due or running."""
    now = timezone.now()
    if Job.objects.filter(kind__in=LOOKUP_JOB_KINDS, run_after__lte=now).unfinished().exists():
        raise JobDeferredError(now + YIELD_DELAY, "Paused for titles that were looked up.")


def _get_unchecked_films() -> QuerySet[Film]:
    films = Film.objects.filter(kind=Film.Kind.FILM).order_by("-votes", "imdb_id")
    first_excluded = films.values_list("votes", flat=True)[MAX_SCANNED_FILMS:].first()
    if first_excluded is not None:
        films = films.filter(votes__gt=first_excluded)
    checks = Check.objects.filter(film=OuterRef("pk"), source=SOURCE, expires_at__gt=timezone.now())
    plots = Plot.objects.filter(film=OuterRef("pk"))
    return films.filter(~Exists(plots), ~Exists(checks)).only("title", "year", "kind")
