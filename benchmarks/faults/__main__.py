"""Fifty clients look up titles for two minutes, while workers rate, a catalogue is imported,
plots are fetched, a library is synced, and parts of the stack are killed. Exits with 1 unless every
invariant holds."""

import argparse
import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks.common import (
    FILMS_PATH,
    STACKS,
    create_empty_server,
    print_row,
    read_rows,
    write_corpus_manifest,
)
from benchmarks.faults.library import check_library, prepare_library
from benchmarks.faults.plots import check_plots, prepare_plots, request_plots
from benchmarks.faults.postgres import Postgres
from benchmarks.faults.users import PASSWORD, SimulatedUsers
from tests.servers import wait_until
from tests.sources.fakes import run_fake_services


class Workload(NamedTuple):
    client_count: int
    duration_seconds: int
    script_count: int
    catalogue_path: Path


FULL_WORKLOAD = Workload(50, 120, 3000, FILMS_PATH)
SHORT_WORKLOAD = Workload(5, 75, 300, FILMS_PATH.with_name("series.csv"))
DRAIN_TIMEOUT_SECONDS = 300
# Every client has the same address here, so together they would exceed the per-address rate limit.
ENVIRONMENT = {"MATINEE_LOOKUP_RATE": "1000/second"}
# The lookups queue more plots than Wikipedia's rate limit lets the run fetch.
COUNT_UNFINISHED_JOBS = "print(Job.objects.unfinished().exclude(kind__contains='plot').count())"
DUMP_STORED_STATE = """
import json
print(json.dumps({
    "predictions": list(Prediction.objects.exclude(script=None).values_list("script", flat=True)),
    "scripts": list(Script.objects.values_list("pk", flat=True)),
    "reports": list(Report.objects.values_list("case", flat=True)),
    "verdicts": list(Film.objects.filter(verdict__rating="NC-17").values_list("pk", flat=True)),
    "failed_jobs": Job.objects.filter(state="failed").count(),
    "films": Film.objects.count(),
}))
"""

Interval = tuple[float, float]


def inject_embedded_faults(server: Any, _: Postgres) -> tuple[Interval, Interval]:
    """Kill one pool process, then the whole model worker. `serve` restarts both."""
    children = psutil.Process(server.processes["web"].pid).children()
    [worker] = [child for child in children if "model" in child.cmdline()]
    time.sleep(15)
    worker.children()[0].kill()
    time.sleep(15)
    for process in [*worker.children(), worker]:
        process.kill()
    return (0, 0), (0, 0)


def inject_production_faults(server: Any, postgres: Postgres) -> tuple[Interval, Interval]:
    """Return the Redis and PostgreSQL outage intervals. Lookups may fail only in the second."""
    time.sleep(15)
    server.kill("model-worker")
    server.start("model-worker")  # as Docker's restart policy would
    return simulate_outage(server.redis), simulate_outage(postgres)


def simulate_outage(service: Any) -> Interval:
    time.sleep(10)
    start_time = time.monotonic()
    service.stop()
    time.sleep(10)
    service.start()
    return start_time, time.monotonic()


def import_catalogue(server: Any, path: Path, deadline: float) -> str:
    """Repeat the import until `deadline`, then retry if the last one failed. Return all stderr."""
    output, finished = "", False
    while time.monotonic() < deadline or (
        not finished and time.monotonic() < deadline + DRAIN_TIMEOUT_SECONDS
    ):
        result = server.run("import_films", path, check=False)
        output, finished = output + result.stderr, result.returncode == 0
        time.sleep(2)
    return output


def run_scenario(
    stack: str, server: Any, postgres: Postgres, wikipedia: Any, workload: Workload
) -> bool:
    client_count, duration_seconds, script_count, catalogue_path = workload
    manifest = write_corpus_manifest(server.directory, script_count)
    server.run("import_scripts", manifest, check=False)  # one corpus file is damaged
    server.run_python(f"User.objects.create_superuser('moderator', password={PASSWORD!r})")
    films = server.run_python("print(*Film.objects.values_list('pk', flat=True))").split()
    prepare_plots(server, wikipedia)
    prepare_library(server)

    with server.running(), ThreadPoolExecutor(client_count + 5) as pool:
        users = SimulatedUsers(server.url, films, deadline=time.monotonic() + duration_seconds)
        futures = [pool.submit(users.send_lookups, seed) for seed in range(client_count)]
        futures += [pool.submit(users.send_reports), pool.submit(users.send_verdicts)]
        futures.append(pool.submit(request_plots, server, duration_seconds * 0.7))
        library_future = pool.submit(check_library, server)
        import_future = pool.submit(import_catalogue, server, catalogue_path, users.deadline)
        inject_faults = inject_embedded_faults if stack == "embedded" else inject_production_faults
        broker_outage, database_outage = inject_faults(server, postgres)
        for future in futures:
            future.result()
        output = import_future.result()
        background_checks = library_future.result() | check_plots(server, DRAIN_TIMEOUT_SECONDS)
        wait_until(
            lambda: server.run_python(COUNT_UNFINISHED_JOBS) == "0",
            DRAIN_TIMEOUT_SECONDS,
            "the jobs to finish",
        )
        stored = json.loads(server.run_python(DUMP_STORED_STATE))
    output += server.log.read_text()

    def get_statuses(interval: Interval) -> list[int]:
        return [
            lookup.status
            for lookup in users.lookups
            if lookup.received_at > interval[0] and lookup.sent_at < interval[1]
        ]

    failure_count = sum(lookup.status != 200 for lookup in users.lookups)
    durations = [lookup.received_at - lookup.sent_at for lookup in users.lookups]
    percentiles = statistics.quantiles(durations, n=100)
    median, p99 = percentiles[49], percentiles[98]
    latency = f"median {median * 1000:.0f} ms, 99th percentile {p99 * 1000:.0f} ms"
    checks = {
        f"{failure_count} of {len(users.lookups):,} lookups refused ({latency})": (
            failure_count == get_statuses(database_outage).count(503)
        ),
        f"All {len(users.reports)} reports that were accepted are stored": (
            bool(users.reports) and {*users.reports} <= {*stored["reports"]}
        ),
        f"All {len(users.verdicts)} verdicts that were accepted stand": (
            bool(users.verdicts) and {*users.verdicts} <= {*stored["verdicts"]}
        ),
        f"Each of {len(stored['scripts']):,} scripts has one prediction, and no job failed": (
            sorted(stored["predictions"]) == sorted(stored["scripts"]) and not stored["failed_jobs"]
        ),
        f"The import is whole: {stored['films']:,} titles": stored["films"]
        >= len(read_rows(catalogue_path)),
        **background_checks,
        'Nothing reported "database is locked"': "database is locked" not in output,
    }
    if stack == "production":
        checks |= {
            "Lookups got 503 while PostgreSQL was down": 503 in get_statuses(database_outage),
            f"All {len(get_statuses(broker_outage))} lookups while Redis was down were answered": (
                set(get_statuses(broker_outage)) == {200}
            ),
        }
    for invariant, passed in checks.items():
        print_row(stack, invariant, "held" if passed else "BROKEN")
    if not all(checks.values()):
        print(output[-20_000:])
    return all(checks.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stacks", nargs="*", choices=STACKS, help="Default: both.")
    parser.add_argument("--short", action="store_true", help="Inject the faults under little load.")
    arguments = parser.parse_args()
    workload = SHORT_WORKLOAD if arguments.short else FULL_WORKLOAD
    results = []
    with Postgres() as postgres:
        for stack in arguments.stacks or STACKS:
            print(f"Running on the {stack} stack, for a few minutes.", flush=True)
            with (
                run_fake_services() as services,
                create_empty_server(
                    stack, postgres.url, **ENVIRONMENT, **services.environment
                ) as server,
            ):
                results.append(run_scenario(stack, server, postgres, services.wikipedia, workload))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
