"""Time `matinee library sync` on a directory of real subtitles, beside `matinee rate`."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import psutil

from benchmarks.common import get_corpus_directory, print_row, read_rows

SAMPLE_INTERVAL_SECONDS = 0.1


class Measurement(NamedTuple):
    seconds: float
    # The largest resident set of the command's own process, and of it with its workers.
    own_megabytes: float
    total_megabytes: float


def write_library(directory: Path, title_count: int) -> None:
    """Write `title_count` films under `directory`/media, and a catalogue of half of them."""
    corpus = get_corpus_directory()
    films = read_rows(corpus / "subtitles.csv")
    films = films[:: max(len(films) // title_count, 1)]
    with (directory / "films.csv").open("w", encoding="utf-8", newline="") as file:
        columns = ["imdb_id", "title", "year", "genres", "runtime_minutes"]
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        for index, film in enumerate(islice(cycle(films), title_count)):
            imdb_id, name = f"tt{90_000_000 + index}", f"Film {index} ({film['year']})"
            if index % 2:
                writer.writerow(film | {"imdb_id": imdb_id})
            stem = directory / "media" / name / name
            stem.parent.mkdir(parents=True)
            Path(f"{stem}.mkv").touch()
            Path(f"{stem}.en.srt").symlink_to(corpus / film["path"])
            fields = [("title", film["title"]), ("year", film["year"]), ("imdbid", imdb_id)]
            fields += [("runtime", film["runtime_minutes"])]
            fields += [("genre", genre) for genre in film["genres"].split("|")]
            elements = "".join(f"  <{tag}>{escape(text)}</{tag}>\n" for tag, text in fields)
            Path(f"{stem}.nfo").write_text(f"<movie>\n{elements}</movie>\n", encoding="utf-8")


def run_matinee(directory: Path, *arguments: object) -> Measurement:
    environment = os.environ | {"MATINEE_DATA_DIR": str(directory / "data")}
    command = [sys.executable, "-m", "mpaa_site", *map(str, arguments)]
    own_bytes = total_bytes = 0
    start_time = time.perf_counter()
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        while True:
            try:
                sizes = [row.memory_info().rss for row in (process, *process.children(True))]
                own_bytes, total_bytes = max(own_bytes, sizes[0]), max(total_bytes, sum(sizes))
                exit_code = process.wait(SAMPLE_INTERVAL_SECONDS)
                break
            except psutil.TimeoutExpired, psutil.NoSuchProcess:
                continue
    # `rate` exits with 1 if any file is unreadable.
    if exit_code and arguments[0] != "rate":
        raise subprocess.CalledProcessError(exit_code, command)
    return Measurement(time.perf_counter() - start_time, own_bytes / 1e6, total_bytes / 1e6)


def measure_library(title_count: int, with_baseline: bool) -> dict[str, Measurement]:
    with tempfile.TemporaryDirectory(prefix="matinee-bench-") as name:
        directory, media = Path(name), Path(name, "media")
        write_library(directory, title_count)
        run_matinee(directory, "import_films", directory / "films.csv")
        run_matinee(directory, "library", "add", "films", "--type", "directory", "--path", media)
        sync = ("library", "sync", "films", "--apply")
        steps = {"`matinee rate`": ("rate", media, "--json")} if with_baseline else {}
        steps |= {"First sync": sync, "Next sync": sync, "Undo": ("library", "undo", "films")}
        results = {label: run_matinee(directory, *arguments) for label, arguments in steps.items()}
    for label, (seconds, own, total) in results.items():
        print_row(label, f"{title_count:,}", f"{seconds:.1f} s", f"{own:.0f} MB", f"{total:.0f} MB")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="The number of titles.")
    parser.add_argument(
        "--scale",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="Also time ten times as many.",
    )
    options = parser.parse_args()
    print_row("Step", "Titles", "Time", "Own memory", "With workers")
    print_row(*["---"] * 5)
    results = measure_library(options.size, with_baseline=True)
    first_seconds = results["First sync"].seconds
    ratios = {
        "First sync to `matinee rate` (at most 2)": first_seconds
        / results["`matinee rate`"].seconds,
        "Next sync to first sync (under 0.1)": results["Next sync"].seconds / first_seconds,
    }
    if options.scale:
        larger = measure_library(10 * options.size, with_baseline=False)
        ratios["Ten times the titles (at most 11)"] = larger["First sync"].seconds / first_seconds
    print()
    for label, ratio in ratios.items():
        print(f"{label}: {ratio:.2f}")


if __name__ == "__main__":
    main()
