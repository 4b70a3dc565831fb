"""Shared benchmark helpers: datasets, timing and server setup."""

import csv
import lzma
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"
FILMS_PATH = SHARED_DIRECTORY / "catalogue" / "films.csv.xz"
STACKS = ("embedded", "production")


@cache
def get_corpus_directory() -> Path:
    """Return MATINEE_TEST_CORPUS or a temporary directory, unpacking the corpus if it is absent."""
    directory = Path(
        os.environ.get("MATINEE_TEST_CORPUS") or f"{tempfile.gettempdir()}/matinee-corpus"
    )
    if not (directory / "subtitles.csv").exists():
        subprocess.run(["bash", SHARED_DIRECTORY / "corpus" / "unpack", directory], check=True)
    return directory


def read_rows(path: Path) -> list[dict[str, str]]:
    opener: Any = lzma.open if path.suffix == ".xz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_corpus_manifest(directory: Path, count: int) -> Path:
    """Write a manifest of `count` corpus films, spread over the years, without certificates."""
    films = read_rows(get_corpus_directory() / "subtitles.csv")
    manifest = directory / "scripts.csv"
    with manifest.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["path", "imdb_id", "title", "year"], extrasaction="ignore")
        writer.writeheader()
        for film in films[:: len(films) // count][:count]:
            writer.writerow(film | {"path": get_corpus_directory() / film["path"]})
    return manifest


def measure_median_seconds(function: Callable[[], object], repeat_count: int = 7) -> float:
    """Return the median wall-clock seconds of `function`, after one warm-up call."""
    durations = []
    for _ in range(repeat_count + 1):
        start_time = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations[1:])


def measure_interleaved(*timers: Callable[[], float], round_count: int) -> list[float]:
    """Return each timer's minimum. Calls are interleaved, so that load spikes affect all timers."""
    durations = [[timer() for timer in timers] for _ in range(round_count)]
    return [min(samples) for samples in zip(*durations, strict=True)]


def format_ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{int(seconds < 0.1)}f} ms"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


@contextmanager
def create_empty_server(stack: str, *postgres_url: str, **environment: str) -> Iterator[Any]:
    """Yield an unstarted tests.servers.Server for `stack`."""
    from tests.servers import Server, create_production_server

    with tempfile.TemporaryDirectory(prefix="matinee-bench-") as directory:
        if stack == "embedded":
            yield Server(directory, **environment)
        else:
            with create_production_server(directory, *postgres_url, **environment) as server:
                yield server


@contextmanager
def create_catalogue_server(stack: str, *postgres_url: str, **environment: str) -> Iterator[Any]:
    """Yield an unstarted Server with the whole shared catalogue imported."""
    with create_empty_server(stack, *postgres_url, **environment) as server:
        server.run("import_films", FILMS_PATH, "--aliases", FILMS_PATH.with_name("aliases.csv"))
        server.run("import_films", FILMS_PATH.with_name("series.csv"))
        yield server
