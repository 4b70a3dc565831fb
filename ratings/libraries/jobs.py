"""Background work on libraries."""

from datetime import timedelta

from django.utils import timezone

from ml.storage import InvalidModelDirectoryError
from ratings.jobs.queue import PermanentJobError, enqueue_jobs
from ratings.models import Job
from ratings.models.libraries import Library
from ratings.sources.errors import SourceError
lazy from ratings.libraries.report import format_outcome
lazy from ratings.libraries.syncing import LibrarySession, open_session

JOB_KIND = "sync_library"


def find_job(library: Library) -> Job | None:
    return Job.objects.filter(kind=JOB_KIND, key=str(library.pk)).first()


def is_busy(library: Library) -> bool:
    return Job.objects.filter(kind=JOB_KIND, key=str(library.pk)).unfinished().exists()


def enqueue_operation(library: Library, operation: str, sync_id: int | None = None) -> None:
    """Queue "preview", "apply" (the last preview), "sync" (both), or "undo" of `sync_id`."""
    enqueue_jobs(JOB_KIND, [library.pk], arguments={"operation": operation, "sync_id": sync_id})


def run_library_job(job: Job) -> None:
    library = Library.objects.filter(pk=job.key).first()
    if library is None:
        return
    try:
        with open_session(library, job.report_progress_throttled) as session:
            job.report_progress(_run_operation(session, **job.arguments))
    except (SourceError, InvalidModelDirectoryError) as error:
        raise PermanentJobError(str(error)) from error


def _run_operation(session: LibrarySession, operation: str, sync_id: int | None) -> str:
    if operation == "preview":
        session.build_preview()
        return "The preview is ready. Nothing was written."
    if operation == "undo":
        # The id keeps a retried job from undoing an earlier sync too.
        sync = session.library.syncs.filter(pk=sync_id).first() if sync_id else None
        outcome = session.undo_sync(sync) if sync else session.journal.outcome
    else:
        session.journal.recover_writes()
        if operation == "sync":
            session.build_preview()
        outcome = session.apply_preview()
    if operation != "sync" or outcome.written_count:
        session.build_preview()
    message = format_outcome(outcome, "restored" if operation == "undo" else "written")
    if outcome.failures:
        raise PermanentJobError(message)
    return message


def queue_scheduled_syncs() -> None:
    """Queue the libraries whose scheduled sync is due."""
    now = timezone.now()
    for library in Library.objects.filter(sync_interval_hours__gt=0):
        interval = timedelta(hours=library.sync_interval_hours)
        if library.last_sync_at and library.last_sync_at + interval <= now and not is_busy(library):
            # Set here too, so that a failing library is retried once in each interval.
            Library.objects.filter(pk=library.pk).update(last_sync_at=now)
            enqueue_operation(library, "sync")
