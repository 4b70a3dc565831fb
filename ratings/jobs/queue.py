"""Enqueues jobs in the database, so that enqueuing works while the broker is down."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from ratings.models import Job, Worker
from ratings.models.sql import upsert_rows

FINISHED_JOB_RETENTION = timedelta(days=7)


class JobDeferredError(Exception):
    """Raised by a handler to defer its job to `until` without counting an attempt."""

    def __init__(self, until: datetime, reason: str) -> None:
        super().__init__(reason)
        self.until = until


class PermanentJobError(Exception):
    """Raised by a handler to fail its job without retries. Admins read the message."""


def enqueue_jobs(
    kind: str,
    keys: Iterable[object],
    *,
    priority: int = 0,
    arguments: dict[str, Any] | None = None,
    restart: bool = True,
) -> None:
    """Create one job per key.

    An existing job is reset, to run after any current run, unless `restart` is False.
    """
    jobs = [
        Job(kind=kind, key=key, priority=priority, arguments=arguments or {})
        for key in sorted({str(key) for key in keys})
    ]
    if restart:
        fields = ["state", "priority", "arguments", "run_after", "attempts", "note", "updated_at"]
        upsert_rows(jobs, ["kind", "key"], fields)
    else:
        Job.objects.bulk_create(jobs, 1000, ignore_conflicts=True)


def delete_expired_records() -> None:
    now = timezone.now()
    finished = [Job.State.DONE, Job.State.FAILED]
    Job.objects.filter(state__in=finished, updated_at__lt=now - FINISHED_JOB_RETENTION).delete()
    Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
