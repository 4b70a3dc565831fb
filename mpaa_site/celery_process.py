"""Runs a Celery command until the parent `serve` process exits."""

import os
import signal
import sys
import threading
import warnings

from celery.bin.celery import celery
from celery.exceptions import SecurityWarning
from django.conf import settings
from filelock import FileLock

from mpaa_site.celery import app
from ratings.jobs.kinds import QUEUES


def stop_with_parent() -> None:
    # The parent holds the other end of this pipe, so it closes even if the parent is killed.
    os.read(sys.stdin.fileno(), 1)
    # SIGTERM would let running jobs continue for hours. Every job resumes after a kill.
    os.killpg(os.getpid(), signal.SIGKILL)


def prepare_embedded_broker() -> None:
    # Processes that start concurrently would race to create the broker's tables.
    with FileLock(settings.DATA_DIR / "broker.lock", mode=0o600), app.connection() as broker:
        for queue in QUEUES:
            broker.default_channel.queue_declare(queue)


if __name__ == "__main__":
    threading.Thread(target=stop_with_parent, daemon=True).start()
    # Each worker would advise --uid, which `serve` lacks. `serve` prints its own notice once.
    warnings.filterwarnings("ignore", ".*superuser privileges", SecurityWarning)
    if settings.CELERY_BROKER_URL.startswith("sqla+"):
        prepare_embedded_broker()
    celery(["--quiet", "--app", "mpaa_site.celery", *sys.argv[1:]])
