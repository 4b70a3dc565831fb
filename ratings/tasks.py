"""One Celery task for each kind of job, and the workers' heartbeat."""

import socket
from typing import Any

from celery import shared_task, signals

from ratings.acquisition.certificates import check_certificate
from ratings.acquisition.plot_scan import queue_plot_scan, scan_plots
from ratings.acquisition.plots import fetch_plot
from ratings.acquisition.scheduling import queue_demanded_films, requeue_stale_demand
from ratings.acquisition.subtitles import fetch_subtitles
from ratings.acquisition.titles import resolve_title
from ratings.importers.jobs import import_catalogue, refresh_imports
from ratings.jobs.dispatcher import Dispatcher
from ratings.jobs.kinds import JOB_KINDS, MODEL
from ratings.jobs.memory import record_baseline_memory
from ratings.jobs.periodic_writer import PeriodicWriter
from ratings.jobs.queue import delete_expired_records
from ratings.jobs.runner import TIME_SLICE_SECONDS, run_due_jobs
from ratings.libraries.jobs import queue_scheduled_syncs, run_library_job
from ratings.models import Worker
from ratings.moderation.flags import RUN_INTERVAL_SECONDS, raise_flags
from ratings.predictions.batch_rating import rate_script_batch
from ratings.predictions.scripts import queue_unrated_scripts
from ratings.predictions.titles import queue_unrated_titles, rate_titles
from ratings.retraining.jobs import run_retraining_job

# A handler runs again if its worker dies, so it must be idempotent.
HANDLERS = {
    "rate_script": rate_script_batch,
    "rate_titles": rate_titles,
    "sync_library": run_library_job,
    "retrain": run_retraining_job,
    "resolve_title": resolve_title,
    "check_certificate": check_certificate,
    "fetch_plot": fetch_plot,
    "scan_plots": scan_plots,
    "fetch_subtitles": fetch_subtitles,
    "import_catalogue": import_catalogue,
}
# Short database work that the scheduler runs itself, with the interval in seconds.
PERIODIC_TASKS = Dispatcher.periodic_tasks = {
    queue_demanded_films: 1,
    queue_unrated_scripts: 60,
    queue_unrated_titles: 60,
    queue_scheduled_syncs: 60,
    queue_plot_scan: 60,
    raise_flags: RUN_INTERVAL_SECONDS,
    requeue_stale_demand: 3600,
    refresh_imports: 3600,
    delete_expired_records: 3600,
}


def run_jobs(kind: str) -> None:
    run_due_jobs(kind, HANDLERS[kind])


def run_task(task: Any) -> None:
    record_baseline_memory(*(["torch"] if task.queue == MODEL else []))
    run_jobs(task.name)


for name, kind in JOB_KINDS.items():
    timeout = kind.timeout_minutes * 60 + TIME_SLICE_SECONDS
    shared_task(
        run_task,
        name=name,
        bind=True,
        queue=kind.queue,
        soft_time_limit=timeout,
        time_limit=timeout + 30,
    )


@signals.worker_ready.connect
def start_heartbeat(sender: Any, **_: Any) -> None:
    queues = sorted(sender.app.amqp.queues.consume_from)
    _start_heartbeat_thread(Worker(sender.hostname, queues, sender.controller.concurrency))


@signals.beat_init.connect
def start_schedule_heartbeat(**_: Any) -> None:
    _start_heartbeat_thread(Worker(f"schedule@{socket.gethostname()}", queues=[], slots=0))


@signals.worker_shutdown.connect
def delete_heartbeat(sender: Any, **_: Any) -> None:
    Worker.objects.filter(name=sender.hostname).delete()


def _start_heartbeat_thread(worker: Worker) -> None:
    PeriodicWriter(worker.save, Worker.HEARTBEAT_TIMEOUT.total_seconds() / 6).start()
    worker.save()
