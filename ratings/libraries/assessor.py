"""Reads and rates items' subtitles, in worker processes if there are many. Imports no Django."""

import hashlib
import os
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self
lazy import multiprocessing
lazy from concurrent.futures import ProcessPoolExecutor

from ml.types import Assessment, Facts
from ratings.sources.media_servers.registry import Connection
from ratings.sources.media_servers.types import ItemError, MediaItem, SubtitleSource
lazy from ml.model import load_cached_model
lazy from ml.rating import assess, assess_bytes
lazy from ml.scripts import UnreadableScript, read_script
lazy from ml.scripts.filenames import VIDEO_SUFFIXES, check_discs
lazy from ml.scripts.limits import read_bounded
lazy from ml.scripts.reading import read_discs
lazy from ml.scripts.writing import write_script

# Rating fewer items than this takes less time than starting the processes.
MIN_ITEMS_FOR_POOL = 32
# Each process holds its own copy of torch.
MAX_WORKER_COUNT = 4


class RatingTask(NamedTuple):
    source: MediaItem | bytes  # an item, or the content of a stored script
    facts: Facts
    keeps_content: bool = False


class RatingResult(NamedTuple):
    assessment: Assessment
    # The subtitles to store, if the task keeps them and they were rated.
    compressed: bytes = b""
    checksum: str = ""
    # The subtitles could not be fetched, so the next sync tries again.
    is_transient_failure: bool = False


class Assessor:
    """Starts its process pool on first need, so that an unchanged library never imports torch."""

    def __init__(
        self, connection: Connection, model_directory: Path, model_version: str, is_parallel: bool
    ) -> None:
        self.model_version = model_version
        self._run_task = partial(_run_task, connection, model_directory, model_version)
        self._worker_count = min(os.process_cpu_count() or 1, MAX_WORKER_COUNT) * is_parallel
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def run_tasks(self, tasks: Sequence[RatingTask]) -> Iterator[RatingResult]:
        if not self._pool and self._worker_count > 1 and len(tasks) >= MIN_ITEMS_FOR_POOL:
            self._pool = ProcessPoolExecutor(self._worker_count, initializer=_initialize_worker)
        return self._pool.map(self._run_task, tasks) if self._pool else map(self._run_task, tasks)


def _initialize_worker() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"  # read when torch is imported
    parent = multiprocessing.parent_process()

    def exit_with_parent() -> None:
        if parent:
            parent.join()
            os._exit(1)

    # A worker of a killed sync would otherwise wait for tasks forever.
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _run_task(
    connection: Connection, model_directory: Path, version: str, task: RatingTask
) -> RatingResult:
    if isinstance(task.source, bytes):
        model = load_cached_model(model_directory, version)
        return RatingResult(assess_bytes(model, task.source, task.facts))
    failures = []
    try:
        with closing(connection.create_adapter().open_subtitles(task.source)) as sources:
            for source in sources:
                try:
                    content = _read_content(source)
                    script = read_script(content)
                except UnreadableScript as error:
                    failures.append(Assessment("error", reason=str(error)))
                    continue
                assessment = assess(load_cached_model(model_directory, version), script, task.facts)
                # With unusable subtitles, the assessment may still be rated from the plot.
                if "dialogue" not in assessment.basis:
                    failures.append(Assessment("abstained", reason=assessment.reason))
                elif task.keeps_content:
                    checksum = hashlib.sha256(content).hexdigest()
                    return RatingResult(assessment, zlib.compress(content, 3), checksum)
                else:
                    return RatingResult(assessment)
    except ItemError as error:
        assessment = Assessment("error", reason=f"Its subtitles could not be fetched. {error}")
        return RatingResult(assessment, is_transient_failure=True)
    return RatingResult(failures[0])


def _read_content(source: SubtitleSource) -> bytes:
    """Return `source` as one file that can be stored: a sidecar's own bytes, or else its text."""
    if isinstance(source, bytes):
        return source
    if len(source) > 1 or source[0].suffix.lower() in VIDEO_SUFFIXES:
        return write_script(read_discs(source)).encode()
    check_discs(source)
    return read_bounded(source[0])
