"""Stores scripts, and rates them with the active model."""

import hashlib
import zlib
from collections.abc import Iterable

from django.db import transaction
from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce

from ml.types import Assessment
from ratings.jobs.queue import enqueue_jobs
from ratings.models import Episode, Film, Job, ModelVersion, Prediction, Script
from ratings.models.sql import upsert_rows

# Re-rating runs after scripts that have no prediction.
RERATING_PRIORITY = -1


@transaction.atomic
def store_script(
    film: Film, content: bytes, source: str, file_name: str = "", episode: Episode | None = None
) -> Script:
    """Store a script and queue its rating. Idempotent for the same `film` and `content`.

    If `film` is a series, the script counts only with its `episode`.
    """
    script, created = Script.objects.get_or_create(
        film=film,
        checksum=hashlib.sha256(content).hexdigest(),
        defaults={
            "compressed": zlib.compress(content),
            "source": source,
            "episode": episode,
            "file_name": file_name[-255:],
        },
    )
    if episode and script.episode_id is None:
        script.episode, created = episode, True
        script.save(update_fields=["episode"])
    if created:
        enqueue_jobs("rate_script", [script.pk])
    return script


def store_predictions(assessed: Iterable[tuple[Script, Assessment]]) -> None:
    """Store each script's assessment. The caller then selects its title's prediction."""
    predictions = [
        Prediction.from_assessment(assessment, film_id=script.film_id, script_id=script.pk)
        for script, assessment in dict(assessed).items()
    ]
    upsert_rows(predictions, ["script", "model"])


def enqueue_rerating(script_ids: Iterable[int]) -> None:
    enqueue_jobs("rate_script", script_ids, priority=RERATING_PRIORITY)


def queue_unrated_scripts() -> None:
    """Queue scripts last rated by another model, as after an upgrade, activation or rollback."""
    latest = Prediction.objects.filter(script=OuterRef("pk")).order_by("-made_at")
    unrated = (
        Script.objects.alias(rated_by=Coalesce(Subquery(latest.values("model")[:1]), Value("")))
        .exclude(rated_by=ModelVersion.get_active().info.version)
        .filter(rejected=False)
        .values_list("pk", flat=True)
    )
    pending_jobs = Job.objects.filter(kind="rate_script").exclude(state=Job.State.DONE)
    if script_ids := set(unrated):
        enqueue_rerating(script_ids - {*map(int, pending_jobs.values_list("key", flat=True))})
