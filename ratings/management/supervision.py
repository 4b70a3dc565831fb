"""Supervision of the Celery worker and beat processes that `serve` starts."""

import contextlib
import logging
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

import psutil
from django.conf import settings

import ratings
from ratings.jobs.kinds import QUEUES
from ratings.models import Worker

logger = logging.getLogger(__name__)

# Two processes per queue, so that an import or a training run cannot block every other job.
WORKER_CONCURRENCY = 2
WORKER_NAMES = {queue: f"{queue}@{socket.gethostname()}" for queue in QUEUES}
CELERY_COMMANDS = ["beat"] + [
    f"worker --queues {queue} --hostname {name} --concurrency {WORKER_CONCURRENCY}"
    for queue, name in WORKER_NAMES.items()
]
# Short, because unfinished jobs resume on the next start.
SHUTDOWN_TIMEOUT_SECONDS = 3


class CelerySupervisor:
    def __enter__(self) -> None:
        settings.BROKER_FILE.unlink(missing_ok=True)  # the first child recreates it
        # Record an initial heartbeat, so that lookups during startup see live workers.
        for queue, name in WORKER_NAMES.items():
            Worker(name, [queue], WORKER_CONCURRENCY).save()
        self.children = {command: _start_celery(command) for command in CELERY_COMMANDS}
        self.stop_event = threading.Event()
        self.monitor_thread = threading.Thread(target=self._restart_exited_processes, daemon=True)
        self.monitor_thread.start()

    def __exit__(self, *_: object) -> None:
        self.stop_event.set()
        self.monitor_thread.join()
        running = [child for child in self.children.values() if child.poll() is None]
        process_tree = [process for child in running for process in (child, *child.children())]
        for child in running:
            child.terminate()
        for process in psutil.wait_procs(process_tree, SHUTDOWN_TIMEOUT_SECONDS)[1]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    def _restart_exited_processes(self) -> None:
        while not self.stop_event.wait(2):
            for command, child in self.children.items():
                if child.poll() is not None:
                    logger.warning("'celery %s' stopped, and is starting again", command)
                    self.children[command] = _start_celery(command)


def _start_celery(command: str) -> psutil.Popen:
    return psutil.Popen(
        [sys.executable, "-m", "mpaa_site.celery_process", *command.split()],
        stdin=subprocess.PIPE,
        cwd=Path(ratings.__file__).parent.parent,
        env={"OMP_NUM_THREADS": "1", **os.environ, "MATINEE_DATA_DIR": str(settings.DATA_DIR)},
        # Only `serve` receives SIGINT from the terminal; it then terminates these processes.
        start_new_session=True,
    )
