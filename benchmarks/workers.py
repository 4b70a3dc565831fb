"""Re-rating stored scripts: in batches against one at a time, and two workers against one."""

from functools import partial
from typing import Any

import psutil

from benchmarks.common import (
    STACKS,
    create_empty_server,
    format_ms,
    measure_interleaved,
    print_row,
    write_corpus_manifest,
)
from tests.servers import ROOT, wait_until

SCRIPT_COUNT = 2000
# Times the workers by their own records, from the first prediction to the last.
RERATE_CODE = """
import time
from django.db.models import Max, Min
from django.utils import timezone
from ratings.predictions.scripts import enqueue_rerating
enqueue_rerating(Script.objects.values_list("pk", flat=True))
start_time = timezone.now()
while Job.objects.filter(kind="rate_script").unfinished().exists():
    time.sleep(1)
predictions = Prediction.objects.filter(made_at__gte=start_time)
span = predictions.aggregate(first=Min("made_at"), last=Max("made_at"))
print((span["last"] - span["first"]).total_seconds())
"""
# Prints the seconds per script with a batch size of 1, with the default, and for the model alone.
BATCH_CODE = """
import time
from benchmarks.common import measure_interleaved
from ml.rating import assess_bytes
from ratings.jobs.runner import run_due_jobs
from ratings.predictions import batch_rating
from ratings.predictions.active_model import load_active_model
from ratings.predictions.inputs import build_facts
from ratings.predictions.scripts import enqueue_rerating

scripts = list(Script.objects.defer(None).order_by("pk")[:200])
inputs = [(script.content, build_facts(script.film)) for script in scripts]
model, default_size = load_active_model(), batch_rating.BATCH_SIZE

def time_jobs(batch_size):
    Job.objects.all().delete()
    enqueue_rerating(script.pk for script in scripts)
    batch_rating.BATCH_SIZE, start_time = batch_size, time.perf_counter()
    while Job.objects.unfinished().exists():
        run_due_jobs("rate_script", batch_rating.rate_script_batch)
    return time.perf_counter() - start_time

def time_model():
    start_time = time.perf_counter()
    for content, facts in inputs:
        assess_bytes(model, content, facts)
    return time.perf_counter() - start_time

timers = (lambda: time_jobs(1), lambda: time_jobs(default_size), time_model)
print(*(seconds / len(scripts) for seconds in measure_interleaved(*timers, round_count=3)))
"""


def compare_batch_sizes(server: Any, stack: str) -> None:
    output = server.run_python(f"import sys; sys.path.insert(0, {str(ROOT)!r}){BATCH_CODE}")
    single_seconds, batch_seconds, model_seconds = map(float, output.split())
    print_row(
        f"Re-rating a script in a batch, {stack}",
        f"{format_ms(batch_seconds)}, of which {format_ms(model_seconds)} to read and rate it",
        f"one at a time, {format_ms(single_seconds)}",
        f"{single_seconds / batch_seconds:.2f} times faster",
    )


def time_rerating(server: Any) -> float:
    return float(server.run_python(RERATE_CODE))


def time_rerating_with_second_worker(server: Any) -> float:
    server.start("second")
    time_rerating(server)  # warm-up: the worker starts and loads the model
    seconds = time_rerating(server)
    server.stop("second")
    return seconds


def compare_worker_counts(server: Any, stack: str) -> None:
    celery = ["celery", "--app", "mpaa_site.celery"]
    worker = [*celery, "worker", "--queues", "model", "--concurrency", "1", "--hostname"]
    server.commands = {"first": [*worker, "first@%h"]}
    with server.running():
        wait_until(lambda: server.run_python("print(Worker.objects.count())") == "1")
        server.commands |= {"beat": [*celery, "beat"], "second": [*worker, "second@%h"]}
        server.start("beat")
        two_worker_seconds, one_worker_seconds = measure_interleaved(
            partial(time_rerating_with_second_worker, server),
            partial(time_rerating, server),
            round_count=3,
        )
        [child] = psutil.Process(server.processes["first"].pid).children()
        memory = child.memory_info().rss >> 20
    print_row(
        f"Re-rating {SCRIPT_COUNT:,} scripts with two workers, {stack}",
        f"{two_worker_seconds:.1f} s",
        f"one worker, {one_worker_seconds:.1f} s",
        f"{one_worker_seconds / two_worker_seconds:.2f} times faster",
    )
    print_row(
        f"Worker's memory, {stack}", f"{memory} MB", "limit 600 MB with torch's CPU build", ""
    )


def main() -> None:
    for stack in STACKS:
        with create_empty_server(stack) as server:
            manifest = write_corpus_manifest(server.directory, SCRIPT_COUNT)
            server.run("import_scripts", manifest, check=False)  # one corpus file is damaged
            compare_batch_sizes(server, stack)
            compare_worker_counts(server, stack)


if __name__ == "__main__":
    main()
