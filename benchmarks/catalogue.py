"""Importing a catalogue of IMDb's size, and looking titles up in it, on both databases."""

import argparse
import contextlib
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import django
import psutil
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.common import (
    FILMS_PATH,
    STACKS,
    create_empty_server,
    format_ms,
    measure_median_seconds,
    print_row,
    read_rows,
)
from benchmarks.imdb_dataset import FULL_TITLE_COUNT, Row, select_real_films, write_imdb_dataset
lazy from ratings.catalogue.search import search_films

LISTINGS_PATH = FILMS_PATH.with_name("streaming-titles.csv")
SEARCHES = ("t", "the", "star w", "love", "man 1999", "harry azkaban", "la de", "godfater movie")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--titles", type=int, default=FULL_TITLE_COUNT, help="the large size")
    parser.add_argument("--stack", choices=STACKS, help="default: both")
    parser.add_argument("--baseline", type=Path, help="an earlier release's `matinee` executable")
    options = parser.parse_args()
    films, common_names = select_real_films(options.titles)
    # A card with a year gives that of the name's most-voted film.
    by_votes = sorted(films, key=lambda film: int(film["imdb_votes"] or 0))
    years = {film["title"]: int(film["year"]) for film in by_votes if film["year"]}
    pages: dict[str, list[dict[str, Any]]] = {
        "real listings": [{"title": row["title"]} for row in read_rows(LISTINGS_PATH)[::20][:100]],
        "common names": [{"title": name} for name in common_names],
        "common names with years": [{"title": name, "year": years[name]} for name in common_names],
    }
    with tempfile.TemporaryDirectory(prefix="matinee-bench-") as directory:
        dataset = write_imdb_dataset(Path(directory), options.titles)
        films_path = write_csv(Path(directory, "films.csv"), films)
        for stack in [options.stack] if options.stack else STACKS:
            with create_empty_server(stack) as small, create_empty_server(stack) as large:
                _compare_imports(stack, large, dataset, options.titles, options.baseline)
                for server in (small, large):
                    server.run("import_films", films_path)
                _compare_lookups(stack, small, large, pages)
                slowest = max(_measure_in_subprocess(large, {"searches": SEARCHES}))
                print_row(f"Slowest of {len(SEARCHES)} searches, {stack}", format_ms(slowest))


def write_csv(path: Path, rows: Sequence[Row]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def _compare_imports(
    stack: str, server: Any, dataset: Sequence[Path], title_count: int, baseline: Path | None
) -> None:
    seconds, megabytes = measure_command(server, "import_imdb", *dataset)
    cells = [f"{seconds:.0f} s, {megabytes:.0f} MB"]
    if baseline:
        with create_empty_server(stack) as other:
            other.environment.pop("PYTHONPATH", None)
            other.bin_directory = baseline.parent
            baseline_seconds, _ = measure_command(other, "import_imdb", *dataset)
        cells += [
            f"baseline {baseline_seconds:.0f} s",
            f"{baseline_seconds / seconds:.1f} times faster",
        ]
    print_row(f"Import of {title_count:,} titles, {stack}", *cells)


def _compare_lookups(stack: str, small: Any, large: Any, pages: dict[str, Any]) -> None:
    # Interleaved, so that load spikes affect both servers.
    task = {"pages": list(pages.values())}
    rounds = [[_measure_in_subprocess(server, task) for server in (small, large)] for _ in range(3)]
    for index, name in enumerate(pages):
        (small_seconds, small_query_count), (large_seconds, large_query_count) = (
            min(sample[index] for sample in samples) for samples in zip(*rounds, strict=True)
        )
        print_row(
            f"Lookup of 100 {name}, small catalogue and large, {stack}",
            f"{format_ms(small_seconds)} and {format_ms(large_seconds)}",
            f"{small_query_count} and {large_query_count} queries",
            f"{large_seconds / small_seconds:.2f} times slower",
        )


def measure_command(server: Any, *arguments: object) -> tuple[float, float]:
    """Run a `matinee` command on a migrated database. Return its seconds and peak RSS in MB."""
    server.run("migrate")
    start_time = time.perf_counter()
    command = [server.bin_directory / "matinee", *map(str, arguments)]
    process = psutil.Popen(command, env=server.environment, stdout=subprocess.DEVNULL)
    peak_bytes = 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start_time, peak_bytes / 1e6


def _measure_in_subprocess(server: Any, task: dict[str, Any]) -> Any:
    """Run `measure_operations` in a process configured with the database of `server`."""
    environment = server.environment | {"DJANGO_SETTINGS_MODULE": "mpaa_site.settings"}
    command = [sys.executable, "-c", "import benchmarks.catalogue as b; b.measure_operations()"]
    return json.loads(
        subprocess.check_output(command, env=environment, input=json.dumps(task), text=True)
    )


def measure_operations() -> None:
    """Time the searches or lookup pages that standard input lists, and print the results."""
    django.setup()
    task = json.load(sys.stdin)
    searches = [partial(search_films, text) for text in task.get("searches", ())]
    lookups = [_measure_lookup(page) for page in task.get("pages", ())]
    print(json.dumps([*map(measure_median_seconds, searches), *lookups]))


def _measure_lookup(titles: list[Any]) -> tuple[float, int]:
    client, body = Client(SERVER_NAME="localhost"), json.dumps({"titles": titles})

    def post_lookup() -> None:
        response = client.post("/api/v1/lookup", body, "application/json")
        assert response.status_code == 200, response.content

    seconds = measure_median_seconds(post_lookup, 15)
    with CaptureQueriesContext(connection) as queries:
        post_lookup()
    return seconds, len(queries)


if __name__ == "__main__":
    main()
