import time
from datetime import timedelta

from django.db import models
from django.utils import timezone

PROGRESS_INTERVAL_SECONDS = 1


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> JobQuerySet:
        return self.filter(state__in=[Job.State.WAITING, Job.State.RUNNING])

    def leased(self) -> JobQuerySet:
        return self.filter(leased_until__gt=timezone.now())

    def due(self) -> JobQuerySet:
        """Filter to runnable jobs, including those whose lease has expired."""
        now = timezone.now()
        return self.unfinished().filter(run_after__lte=now).exclude(leased_until__gt=now)


class Job(models.Model):
    """A background job. This row is its whole state; the broker only wakes workers."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=30)
    key = models.CharField(max_length=400, help_text="What it works on, such as an IMDb id.")
    arguments = models.JSONField(default=dict, blank=True)
    state = models.CharField(max_length=7, choices=State, default=State.WAITING)
    priority = models.IntegerField(default=0, help_text="Higher runs first.")
    run_after = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease = models.UUIDField(null=True, editable=False)
    leased_until = models.DateTimeField(null=True, editable=False, db_index=True)
    note = models.TextField(blank=True, help_text="Its progress, or why it waits or failed.")
    updated_at = models.DateTimeField(default=timezone.now)

    objects = JobQuerySet.as_manager()
    _next_report_at = 0.0

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="job_once")]
        indexes = [models.Index(fields=["state", "kind", "-priority", "id"], name="job_order")]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

    def report_progress(self, progress: str) -> None:
        Job.objects.filter(pk=self.pk).update(note=progress, updated_at=timezone.now())

    def report_progress_throttled(self, progress: str) -> None:
        """Report at most once in PROGRESS_INTERVAL_SECONDS, and drop the other messages."""
        if time.monotonic() >= self._next_report_at:
            self._next_report_at = time.monotonic() + PROGRESS_INTERVAL_SECONDS
            self.report_progress(progress)


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> WorkerQuerySet:
        return self.filter(seen_at__gt=timezone.now() - Worker.HEARTBEAT_TIMEOUT)


class Worker(models.Model):
    """The heartbeat of a worker, or of the scheduler, which has no queues.

    It is stored in the database because the embedded broker does not answer pings.
    """

    HEARTBEAT_TIMEOUT = timedelta(seconds=30)

    name = models.CharField(max_length=200, primary_key=True)
    queues = models.JSONField()
    slots = models.PositiveSmallIntegerField()
    seen_at = models.DateTimeField(auto_now=True)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def is_alive(self) -> bool:
        return timezone.now() - self.seen_at < self.HEARTBEAT_TIMEOUT
