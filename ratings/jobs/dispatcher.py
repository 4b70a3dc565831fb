"""The scheduler: runs the periodic tasks, and dispatches a Celery task for each due job."""

import logging
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

from celery.beat import Scheduler
from django.db import Error, close_old_connections
from kombu.exceptions import OperationalError as BrokerError

from ratings.jobs.kinds import JOB_KINDS

# Celery imports this module before Django is ready.
lazy from ratings.models import Job, Worker

logger = logging.getLogger(__name__)

TICK_SECONDS = 1


class Dispatcher(Scheduler):
    """Runs inside `celery beat`. An idle server sends the broker nothing."""

    # The interval in seconds of each task. `ratings.tasks` sets it.
    periodic_tasks: ClassVar[Mapping[Callable[[], None], float]] = {}

    def setup_schedule(self) -> None:
        self.next_run = dict.fromkeys(self.periodic_tasks, 0.0)

    def tick(self, *_: Any, **__: Any) -> float:
        close_old_connections()
        for task, interval in self.periodic_tasks.items():
            if time.monotonic() >= self.next_run[task]:
                self.next_run[task] = time.monotonic() + interval
                try:
                    task()
                except Exception:
                    logger.exception("%s failed, and will run again", task.__name__)
        try:
            for kind in get_kinds_to_dispatch():
                self.app.tasks[kind].delay()
        except (Error, BrokerError) as error:
            logger.warning("Workers cannot be woken yet: %s", error)
        return TICK_SECONDS


def get_kinds_to_dispatch() -> Iterator[str]:
    """Yield the kind of each due job, at most one per idle slot of a live worker."""
    idle_slots: Counter[str] = Counter()
    for worker in Worker.objects.alive():
        idle_slots.update(dict.fromkeys(worker.queues, worker.slots))
    # A batch of jobs shares one lease and one slot.
    running = [kind for kind, _ in Job.objects.leased().values_list("kind", "lease").distinct()]
    idle_slots.subtract(JOB_KINDS[kind].queue for kind in running)

    due_kinds = []
    for name, kind in JOB_KINDS.items():
        slot_count = int(name not in running) if kind.is_exclusive else idle_slots[kind.queue]
        due_kinds += [name] * Job.objects.filter(kind=name).due()[: max(slot_count, 0)].count()
    random.shuffle(due_kinds)  # so that a long queue of one kind cannot starve another
    for name in due_kinds:
        if idle_slots[JOB_KINDS[name].queue] > 0:
            idle_slots[JOB_KINDS[name].queue] -= 1
            yield name
