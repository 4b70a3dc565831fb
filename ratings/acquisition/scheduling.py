"""Converts demand into jobs."""

from collections import defaultdict
from collections.abc import Container, Iterable
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Least
from django.utils import timezone

from ratings.acquisition.progress import (
    LOOKUP_PRIORITY,
    STEPS,
    FilmProgress,
    get_usable_sources,
    load_progress,
)
from ratings.acquisition.unknown_titles import delete_failed_title_jobs
from ratings.jobs.queue import enqueue_jobs
from ratings.models import Check, Demand, Film, Job, StaleTitle
from ratings.sources.services import get_providers

BATCH_SIZE = 500
SECONDS_PER_CERTIFICATE = 2


@transaction.atomic
def queue_demanded_films() -> None:
    unqueued = Demand.objects.filter(queued=False).order_by("-is_prioritized", "film")
    locked = unqueued.select_for_update(skip_locked=True)
    if ids := list(locked.values_list("pk", flat=True)[:BATCH_SIZE]):
        Demand.objects.filter(pk__in=ids).update(queued=True)
        films = Film.objects.with_answers().filter(pk__in=ids)
        queue_next_steps(load_progress(films).values(), get_usable_sources())


def requeue_stale_demand() -> None:
    """Requeue demanded films whose checks have expired or whose jobs were lost."""
    delete_failed_title_jobs(before=timezone.now() - timedelta(days=1))
    unanswered = Q(film__prediction=None, film__certificate__in=["", "G", "PG"])
    checks = Check.objects.filter(film=OuterRef("film"), expires_at__lte=timezone.now())
    # These expire at once, and need no further work.
    film_downloads = Q(
        source__in=get_providers("subtitles"),
        outcome=Check.Outcome.FOUND,
        film__kind=Film.Kind.FILM,
    )
    expired = Q(Exists(checks.exclude(film_downloads)))
    active_jobs = Job.objects.filter(kind__in=[kind for kind, _ in STEPS.values()]).unfinished()
    requested = Q(is_script_requested=True) | Q(film__verdict__sets_aside_certificate=True)
    stale = Demand.objects.current().filter(unanswered | expired | requested)
    stale.exclude(pk__in=active_jobs.values("key")).update(queued=False)


def queue_next_steps(films: Iterable[FilmProgress], usable: Container[str]) -> None:
    """Enqueue the jobs of each film's open steps, and reset the demand of finished films."""
    ids_by_job = defaultdict(list)
    finished_ids, stale_ids = [], []
    for progress in films:
        steps = progress.get_open_steps(usable)
        for capability in steps:
            ids_by_job[STEPS[capability][0], progress.priority].append(progress.film.pk)
        if not (steps or progress.is_download_blocked(usable)):
            finished_ids.append(progress.film.pk)
        if progress.is_stale:
            stale_ids.append(progress.film.pk)
        # Run before the scripts of a bulk import, which no user is waiting for.
        if unrated := progress.unrated_script_ids:
            Job.objects.filter(kind="rate_script", key__in=unrated).update(priority=LOOKUP_PRIORITY)
    StaleTitle.objects.filter(pk__in=stale_ids).update(priority=LOOKUP_PRIORITY)

    for (kind, priority), ids in ids_by_job.items():
        enqueue_jobs(kind, ids, priority=priority)
        if kind == "check_certificate":
            job_count = Job.objects.filter(kind=kind, priority__gte=priority).due().count()
            expected_at = timezone.now() + timedelta(seconds=job_count * SECONDS_PER_CERTIFICATE)
            Demand.objects.filter(pk__in=ids).update(expected_at=expected_at)
    # A finished request loses its priority, so that later rechecks are queued normally.
    Demand.objects.filter(pk__in=finished_ids, queued=True).update(
        is_prioritized=False,
        is_script_requested=False,
        quota_tier=Least("quota_tier", Demand.QuotaTier.COMMON.value),
        expected_at=None,
    )
