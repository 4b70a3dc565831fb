"""Rating latency, compared with the paper's LSTM and with importing PyTorch."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pysubs2
import torch

from benchmarks.common import format_ms, get_corpus_directory, measure_interleaved, print_row
from ml.encoding import decode_text
from ml.manifest import read_manifest
from ml.model import load_model
from ml.paper.network import EncodedFilm, PaperNetwork
from ml.rating import assess
from ml.scripts import read_file, read_script
from ml.types import Model

FILM_COUNT, FILMS_PER_ROUND = 200, 40
LONG_SCRIPT_COUNT = 10
BATCH_SIZE, TOKEN_COUNT, EMBEDDING_SIZE, HIDDEN_SIZE, VOCABULARY_SIZE = 8, 10_000, 300, 256, 50_000
COLD_RUN_COUNT = 7


def main() -> None:
    torch.set_num_threads(1)
    model = load_model()
    films = read_manifest(get_corpus_directory() / "unrated.csv")
    paths = [film.path for film in films if film.path][-FILM_COUNT:]
    paths.sort(key=lambda path: path.stat().st_size)
    typical_paths = paths[FILM_COUNT // 2 - LONG_SCRIPT_COUNT // 2 :][:LONG_SCRIPT_COUNT]
    with tempfile.TemporaryDirectory() as directory:
        long_paths = [write_long_copy(path, Path(directory)) for path in typical_paths]
        compare_with_lstm(model, paths)
        compare_script_lengths(model, typical_paths, long_paths)
        compare_with_pysubs2(typical_paths)
        compare_cold_start("one file", typical_paths[0])
        compare_cold_start("a file ten times as long", long_paths[0])


def compare_with_lstm(model: Model, paths: list[Path]) -> None:
    network = PaperNetwork(
        torch.randn(VOCABULARY_SIZE, EMBEDDING_SIZE),
        convolutional=False,
        extras=0,
        units=HIDDEN_SIZE,
        dropout=0,
    ).eval()
    batch = [
        EncodedFilm(torch.randint(VOCABULARY_SIZE, (TOKEN_COUNT,)), torch.empty(0))
        for _ in range(BATCH_SIZE)
    ]
    time_rating(model, paths[0])
    # Each file is timed the first time that it is seen, so no cache helps.
    times, lstm_times = [], []
    for index, path in enumerate(paths):
        if index % FILMS_PER_ROUND == 0:
            with torch.inference_mode():
                lstm_times.append(measure_cpu_seconds(partial(network, batch)) / BATCH_SIZE)
        times.append(time_rating(model, path))
    baseline = statistics.median(lstm_times)
    tenth = len(times) // 10
    for name, sample in (
        (f"median of {len(times)} films", times),
        ("the smallest tenth", times[:tenth]),
        ("the largest tenth", times[-tenth:]),
    ):
        seconds = statistics.median(sample)
        label = f"SRT file to full result, {name}"
        ratio = f"{baseline / seconds:.0f} times faster"
        print_row(label, format_ms(seconds), f"LSTM forward pass, {format_ms(baseline)}", ratio)


def compare_script_lengths(model: Model, typical_paths: list[Path], long_paths: list[Path]) -> None:
    best = measure_interleaved(
        *(partial(time_rating, model, path) for path in typical_paths + long_paths), round_count=3
    )
    baseline, seconds = (
        statistics.mean(best[: len(typical_paths)]),
        statistics.mean(best[len(typical_paths) :]),
    )
    ratio = f"{seconds / baseline:.1f} times the time"
    print_row(
        "The same, ten times as long",
        format_ms(seconds),
        f"the usual size, {format_ms(baseline)}",
        ratio,
    )


def compare_with_pysubs2(paths: list[Path]) -> None:
    files = [path.read_bytes() for path in paths]
    parse = partial(pysubs2.SSAFile.from_string, format_="srt")
    seconds = statistics.median(measure_cpu_seconds(partial(read_script, data)) for data in files)
    baseline = statistics.median(
        measure_cpu_seconds(partial(parse, decode_text(data))) for data in files
    )
    ratio = f"{baseline / seconds:.0f} times faster"
    print_row(
        "Decoding, parsing and cleaning SRT",
        format_ms(seconds),
        f"pysubs2's parse, {format_ms(baseline)}",
        ratio,
    )


def compare_cold_start(name: str, path: Path) -> None:
    rate_command = [str(Path(sys.executable).with_name("matinee")), "rate", str(path)]
    baseline_command = [sys.executable, "-c", "import torch"]
    seconds, baseline = measure_interleaved(
        partial(measure_wall_seconds, rate_command),
        partial(measure_wall_seconds, baseline_command),
        round_count=COLD_RUN_COUNT,
    )
    ratio = f"{seconds / baseline:.2f} times the time"
    print_row(
        f"`matinee rate` on {name}, cold",
        format_ms(seconds),
        f"`import torch`, {format_ms(baseline)}",
        ratio,
    )


def write_long_copy(path: Path, directory: Path) -> Path:
    copy_path = directory / path.name
    copy_path.write_bytes((decode_text(path.read_bytes()) + "\n\n").encode() * 10)
    return copy_path


def time_rating(model: Model, path: Path) -> float:
    return measure_cpu_seconds(lambda: assess(model, read_file(path)))


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    start_time = time.process_time()
    function()
    return time.process_time() - start_time


def measure_wall_seconds(command: list[str]) -> float:
    start_time = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start_time


if __name__ == "__main__":
    main()
