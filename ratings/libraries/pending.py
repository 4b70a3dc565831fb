"""Runs the rating jobs that a library's titles are waiting for, so that a sync needs no worker."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from ratings.libraries.assessor import Assessor, RatingTask
from ratings.libraries.matching import LibraryEntry
from ratings.libraries.rows import iterate_batches
from ratings.models import Film, Job, Prediction, Script, StaleTitle
from ratings.predictions.active_model import load_active_model
from ratings.predictions.episodes import record_seasons
from ratings.predictions.inputs import build_facts, with_evidence
from ratings.predictions.scripts import store_predictions
from ratings.predictions.selection import select_predictions
from ratings.predictions.titles import rate_stale_batch

# Above that of a title that a user is waiting for, so that these are rated first.
STALE_PRIORITY = 2


def rate_pending_titles(imdb_ids: Collection[str], assessor: Assessor) -> bool:
    """Rate stale plots and certificates, and unrated scripts. Return True if there were any."""
    has_rated_scripts = _rate_pending_scripts(imdb_ids, assessor)
    stale = StaleTitle.objects.filter(pk__in=imdb_ids)
    if not stale.exists():
        return has_rated_scripts
    stale.update(priority=STALE_PRIORITY)
    while stale.filter(priority=STALE_PRIORITY).exists():
        rate_stale_batch(load_active_model())
    return True


def _rate_pending_scripts(imdb_ids: Collection[str], assessor: Assessor) -> bool:
    scripts = Script.objects.filter(film__in=imdb_ids, rejected=False)
    predictions = Prediction.objects.filter(script=OuterRef("pk"), model=assessor.model_version)
    is_rated_by_id = dict(scripts.annotate(rated=Exists(predictions)).values_list("pk", "rated"))
    jobs = Job.objects.filter(
        kind="rate_script", state=Job.State.WAITING, updated_at__lte=timezone.now()
    )
    pending_ids = {pk for pk, is_rated in is_rated_by_id.items() if not is_rated}
    queued_keys = jobs.filter(key__in=list(map(str, is_rated_by_id))).values_list("key", flat=True)
    pending_ids.update(map(int, queued_keys))

    pending = Script.objects.defer(None).select_related("episode").filter(pk__in=pending_ids)
    for batch in iterate_batches(pending, 50) if pending_ids else ():
        films = with_evidence(Film.objects.all()).in_bulk({script.film_id for script in batch})
        tasks = [
            RatingTask(row.content, build_facts(films[row.film_id], row.episode)) for row in batch
        ]
        assessments = [result.assessment for result in assessor.run_tasks(tasks)]
        with transaction.atomic():
            store_predictions(zip(batch, assessments, strict=True))
            select_predictions(films.keys())
            jobs.filter(key__in=[str(script.pk) for script in batch]).delete()
    return bool(pending_ids)


def record_complete_series(series: Film, episodes: Sequence[LibraryEntry]) -> bool:
    """Record the seasons if `episodes` run without a gap to the year in which `series` ended.

    A library may hold any part of a series, so fewer episodes say nothing about its seasons.
    """
    numbers: dict[int, set[int]] = defaultdict(set)
    for entry in episodes:
        if entry.item.season and entry.item.episode:
            numbers[entry.item.season].add(entry.item.episode)
    has_no_gap = all(
        len(values) == max(values, default=0) for values in (numbers, *numbers.values())
    )
    years = {entry.item.year for entry in episodes if entry.item.season == len(numbers)}
    if not (numbers and has_no_gap and series.end_year and series.end_year in years):
        return False
    if series.seasons.exists():
        return False
    record_seasons(series, {season: len(values) for season, values in numbers.items()})
    return True
