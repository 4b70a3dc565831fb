"""Runs jobs: leases one, calls its handler, and records the result."""

import logging
import time
import uuid
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ratings.jobs.kinds import JOB_KINDS
from ratings.jobs.periodic_writer import PeriodicWriter
from ratings.jobs.queue import JobDeferredError, PermanentJobError
from ratings.models import Job

logger = logging.getLogger(__name__)

LEASE_DURATION = timedelta(seconds=20)
MAX_ATTEMPTS = 6
INITIAL_RETRY_DELAY = timedelta(seconds=10)
# After this time the task returns, so that jobs of other kinds can run.
TIME_SLICE_SECONDS = 10


def run_due_jobs(kind: str, handler: Callable[[Job], None]) -> None:
    """Run the due jobs of `kind` in priority order, for up to TIME_SLICE_SECONDS."""
    lease = uuid.uuid4()
    deadline = time.monotonic() + TIME_SLICE_SECONDS

    def renew_lease() -> None:
        leased = Job.objects.filter(lease=lease, leased_until__isnull=False)
        leased.update(leased_until=timezone.now() + LEASE_DURATION)

    with PeriodicWriter(renew_lease, LEASE_DURATION.total_seconds() / 4):
        while time.monotonic() < deadline and (job := _claim_job(kind, lease)):
            _finish_job(job, _run_handler(job, handler))


@transaction.atomic
def _claim_job(kind: str, lease: uuid.UUID) -> Job | None:
    jobs = Job.objects.filter(kind=kind)
    if JOB_KINDS[kind].is_exclusive and jobs.leased().exists():
        return None
    due = jobs.due().order_by("-priority", "id").select_for_update(skip_locked=True)
    # One state at a time, so that the index gives the order however long the queue is.
    job = due.filter(state=Job.State.RUNNING).first() or due.filter(state=Job.State.WAITING).first()
    if job:
        job.state, job.attempts = Job.State.RUNNING, job.attempts + 1
        job.lease, job.leased_until = lease, timezone.now() + LEASE_DURATION
        job.save(update_fields=["state", "attempts", "lease", "leased_until"])
    return job


def _run_handler(job: Job, handler: Callable[[Job], None]) -> dict[str, object]:
    """Call `handler` and return the Job fields that record the result."""
    try:
        if job.attempts > MAX_ATTEMPTS:
            raise PermanentJobError("Its worker stopped on every attempt.")
        handler(job)
    except JobDeferredError as error:
        deferral = {"run_after": error.until, "attempts": job.attempts - 1, "note": str(error)}
        return {"state": Job.State.WAITING, **deferral}
    except PermanentJobError as error:
        return {"state": Job.State.FAILED, "note": str(error)}
    except Exception as error:
        logger.exception("%s failed on attempt %d", job, job.attempts)
        return {
            "state": Job.State.WAITING if job.attempts < MAX_ATTEMPTS else Job.State.FAILED,
            "run_after": timezone.now() + INITIAL_RETRY_DELAY * 4 ** (job.attempts - 1),
            "note": f"{type(error).__name__}: {error}",
        }
    return {"state": Job.State.DONE}


def _finish_job(job: Job, fields: dict[str, object]) -> None:
    leased = Job.objects.filter(pk=job.pk, lease=job.lease)
    released = {"lease": None, "leased_until": None, "updated_at": timezone.now()}
    # A job that was enqueued again while it ran is WAITING, and must stay so.
    if not leased.filter(state=Job.State.RUNNING).update(**released, **fields):
        leased.update(**released)
