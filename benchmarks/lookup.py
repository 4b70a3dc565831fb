"""One lookup against a request for each title, over HTTP, on real streaming listings."""

import argparse
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import psutil
import requests

from benchmarks.catalogue import write_csv
from benchmarks.common import (
    FILMS_PATH,
    SHARED_DIRECTORY,
    STACKS,
    create_catalogue_server,
    create_empty_server,
    format_ms,
    measure_interleaved,
    measure_median_seconds,
    print_row,
    read_rows,
)
from tests.servers import ROOT

LISTINGS = read_rows(SHARED_DIRECTORY / "catalogue" / "streaming-titles.csv")
QUERY_BUILDERS = {
    "name and year": lambda film: {"title": film["title"], "year": int(film["year"])},
    "name alone": lambda film: {"title": film["title"]},
}


def warm_up(server: Any) -> None:
    """Open each web thread's database connection by looking up titles outside LISTINGS."""
    listed_ids = {film["imdb_id"] for film in LISTINGS}
    other_films = [film for film in read_rows(FILMS_PATH) if film["imdb_id"] not in listed_ids]
    rng = random.Random(0)
    for _ in range(40):
        server.lookup(*({"title": film["title"]} for film in rng.sample(other_films, 100)))


def compare_with_baseline(server: Any, stack: str, count: int, query_kind: str) -> None:
    session = requests.Session()
    session.trust_env = False
    # Each run is another page of titles, as when a parent scrolls.
    rng = random.Random(count)

    def request_individually() -> None:
        for film in rng.sample(LISTINGS, count):
            session.get(f"{server.url}/plain/{film['imdb_id']}").json()

    def request_batch() -> None:
        titles = [QUERY_BUILDERS[query_kind](film) for film in rng.sample(LISTINGS, count)]
        response = session.post(f"{server.url}/api/v1/lookup", json={"titles": titles})
        assert len(response.json()["results"]) == count

    seconds, baseline = measure_interleaved(
        partial(measure_median_seconds, request_batch, 15),
        partial(measure_median_seconds, request_individually, 3),
        round_count=3,
    )
    print_row(
        f"Lookup of {count} titles by {query_kind}, {stack}",
        format_ms(seconds),
        f"{count} plain requests, {format_ms(baseline)}",
        f"{baseline / seconds:.1f} times faster",
    )


@contextmanager
def create_server(stack: str, title_count: int | None) -> Iterator[Any]:
    """Yield a server with the whole catalogue, or with LISTINGS and `title_count` other films."""
    environment = {"DJANGO_SETTINGS_MODULE": "benchmarks.plain_view", "PYTHONPATH": str(ROOT)}
    create = create_empty_server if title_count else create_catalogue_server
    with create(stack, **environment) as server:
        if title_count:
            listed_ids = {film["imdb_id"] for film in LISTINGS}
            rows = read_rows(FILMS_PATH)
            films = [row for row in rows if row["imdb_id"] in listed_ids] + rows[:title_count]
            server.run("import_films", write_csv(server.directory / "films.csv", films))
        yield server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--titles", type=int, help="default: the whole shared catalogue")
    parser.add_argument("--stack", choices=STACKS, help="default: both")
    options = parser.parse_args()
    for stack in [options.stack] if options.stack else STACKS:
        with create_server(stack, options.titles) as server:
            server.commands = {"web": ["matinee", "serve", "--web-only"]}
            with server.running():
                warm_up(server)
                compare_with_baseline(server, stack, 100, "name and year")
                compare_with_baseline(server, stack, 100, "name alone")
                compare_with_baseline(server, stack, 10, "name alone")
                compare_with_baseline(server, stack, 200, "name alone")
                memory = psutil.Process(server.processes["web"].pid).memory_info().rss
                print_row(
                    f"Web process's memory, {stack}", f"{memory >> 20} MB", "limit 150 MB", ""
                )


if __name__ == "__main__":
    main()
