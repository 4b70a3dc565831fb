"""Rates titles from their plots and certificates, in batches."""

import time
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from ml.scale import is_stricter
from ml.types import Assessment, Model
from ratings.jobs.queue import enqueue_jobs
from ratings.models import Film, Job, ModelVersion, Plot, Prediction, StaleTitle
from ratings.predictions.active_model import load_active_model
from ratings.predictions.evidence import mark_stale, promote_proposed_plots, refresh_predictions
from ratings.predictions.inputs import build_facts, with_evidence
from ratings.predictions.selection import select_predictions
lazy from ml.rating import assess_metadata

BATCH_SIZE = 250
# After this long the job queues itself again, so that it never reaches its timeout.
MAX_RUN_SECONDS = 20


def rate_titles(job: Job) -> None:
    deadline = time.monotonic() + MAX_RUN_SECONDS
    while rate_stale_batch(load_active_model()):
        if time.monotonic() > deadline:
            enqueue_jobs(job.kind, [job.key])
            return


def rate_stale_batch(model: Model) -> bool:
    """Rate the most urgent stale titles. Return False if there were none."""
    started_at = timezone.now()
    stale = StaleTitle.objects.order_by("-priority", "marked_at").values_list("pk", flat=True)
    imdb_ids = list(stale[:BATCH_SIZE])
    if not imdb_ids:
        return False
    films = list(with_evidence(Film.objects.filter(pk__in=imdb_ids, kind=Film.Kind.FILM)))
    assessments = assess_metadata(model, [build_facts(film) for film in films])
    predictions = [
        Prediction.from_assessment(assessment, film=film, origin=Prediction.Origin.METADATA)
        for film, assessment in zip(films, assessments, strict=True)
    ]
    with transaction.atomic():
        select_predictions(imdb_ids, metadata_predictions=predictions)
        # A title that was marked again meanwhile stays stale.
        StaleTitle.objects.filter(pk__in=imdb_ids, marked_at__lte=started_at).delete()
    for film, assessment in zip(films, assessments, strict=True):
        if hasattr(film, "plot") and film.plot.proposed_text and not film.plot.awaits_review:
            _review_proposed_plot(model, film, assessment)
    return True


def _review_proposed_plot(model: Model, film: Film, current: Assessment) -> None:
    [proposed] = assess_metadata(model, [replace(build_facts(film), plot=film.plot.proposed_text)])
    plot = Plot.objects.filter(pk=film.pk, proposed_text=film.plot.proposed_text)
    with transaction.atomic():
        if _is_milder(proposed, current):
            plot.update(awaits_review=True)
        elif promote_proposed_plots(plot):
            refresh_predictions([film.pk])


def _is_milder(proposed: Assessment, current: Assessment) -> bool:
    if not current.ceiling:
        return False
    if not proposed.ceiling:
        return True
    if is_stricter(current.ceiling, proposed.ceiling) or is_stricter(current.floor, proposed.floor):
        return True
    old_levels, new_levels = current.topic_ceilings or {}, proposed.topic_ceilings or {}
    return any(new_levels.get(topic, 3) < level for topic, level in old_levels.items())


def queue_unrated_titles() -> None:
    """Queue titles last rated by another model, as after an upgrade, activation or rollback."""
    if StaleTitle.objects.exists():
        # Restarts the job if it has run out of attempts.
        if not Job.objects.filter(kind="rate_titles").unfinished().exists():
            enqueue_jobs("rate_titles", ["stale"])
        return
    outdated = Prediction.objects.filter(origin=Prediction.Origin.METADATA).exclude(
        model=ModelVersion.get_active().info.version
    )
    mark_stale(list(outdated.values_list("film", flat=True)), priority=-1)
