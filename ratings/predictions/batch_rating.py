"""Rates stored scripts in batches, since the queries for one script cost as much as its rating.

Each script keeps its own job, which records its state and its failures.
"""

import logging
from collections.abc import Collection

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from ratings.models import Job, Script
from ratings.predictions.active_model import load_active_model
from ratings.predictions.inputs import build_facts
from ratings.predictions.scripts import store_predictions
from ratings.predictions.selection import select_predictions
lazy from ml.rating import assess_bytes

logger = logging.getLogger(__name__)

BATCH_SIZE = 50


def rate_script_batch(job: Job) -> None:
    """Rate the script of `job`, together with those of other waiting jobs of its priority."""
    # A user is waiting for a job of positive priority, and a retry may be what failed its batch.
    can_batch = BATCH_SIZE > 1 and job.priority <= 0 and job.attempts == 1
    if can_batch and (other_keys := _lease_other_jobs(job)):
        other_jobs = Job.objects.filter(kind=job.kind, key__in=other_keys, lease=job.lease)
        try:
            rate_scripts([job.key, *other_keys])
        except Exception as error:
            logger.warning("A batch failed, so its scripts are rated one at a time: %r", error)
        else:
            # A job that was enqueued again meanwhile is WAITING, and must stay so.
            other_jobs.filter(state=Job.State.RUNNING).update(state=Job.State.DONE)
            return
        finally:
            other_jobs.update(lease=None, leased_until=None, updated_at=timezone.now())
    rate_scripts([job.key])


def rate_scripts(script_ids: Collection[int | str]) -> None:
    """Store the active model's predictions of the scripts, skipping rejected and deleted ones."""
    scripts = list(
        Script.objects.defer(None)
        .filter(pk__in=script_ids, rejected=False)
        .select_related("film__plot", "film__verdict", "episode")
        .prefetch_related("film__certificates")
        .defer("film__claims")
        .order_by("pk")
    )
    if not scripts:
        return
    model = load_active_model()
    assessments = [assess_bytes(model, s.content, build_facts(s.film, s.episode)) for s in scripts]
    with transaction.atomic():
        store_predictions(zip(scripts, assessments, strict=True))
        select_predictions({script.film_id for script in scripts})


@transaction.atomic
def _lease_other_jobs(job: Job) -> list[str]:
    """Add jobs to the lease of `job`, which its runner renews, and return their keys."""
    waiting = Job.objects.due().filter(
        kind=job.kind, state=Job.State.WAITING, priority=job.priority, attempts=0
    )
    locked = waiting.order_by("id").select_for_update(skip_locked=True)
    keys = list(locked.values_list("key", flat=True)[: BATCH_SIZE - 1])
    Job.objects.filter(kind=job.kind, key__in=keys).update(
        state=Job.State.RUNNING,
        attempts=F("attempts") + 1,
        lease=job.lease,
        leased_until=job.leased_until,
    )
    return keys
