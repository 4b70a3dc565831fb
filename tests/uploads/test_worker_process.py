import os
import sys
import time

import pytest

from ratings.uploads.worker_process import (
    PersistentWorkerProcess,
    QueueFullError,
    WorkerProcessError,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def worker():
    worker = PersistentWorkerProcess(
        slot_count=1, timeout_seconds=120, max_memory_bytes=400_000_000
    )
    yield worker
    worker.stop()


def test_calls_reuse_one_process(worker):
    assert worker.call(os.getpid) == worker.call(os.getpid) != os.getpid()


def test_a_timeout_restarts_the_process(worker):
    first_pid = worker.call(os.getpid)
    worker.timeout_seconds = 0.1
    with pytest.raises(WorkerProcessError):
        worker.call(time.sleep, 600)
    worker.timeout_seconds = 120
    assert worker.call(os.getpid) != first_pid


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap")
def test_memory_is_capped(worker):
    with pytest.raises(WorkerProcessError):
        worker.call(bytearray, 800_000_000)
    assert worker.call(len, "still here") == 10


def test_slots_are_limited_and_released(worker):
    for _ in range(2):
        with worker.acquire_slot(), pytest.raises(QueueFullError), worker.acquire_slot():
            pass
