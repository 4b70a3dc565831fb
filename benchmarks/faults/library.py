"""A directory library that is synced, killed mid-sync, resumed and undone during the fault run."""

import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from benchmarks.common import get_corpus_directory, read_rows
from tests.servers import kill_tree

FILM_COUNT = 60
MAX_ATTEMPTS = 20
SYNC_ARGUMENTS = ("library", "sync", "films", "--apply")


def prepare_library(server: Any) -> None:
    corpus_directory = get_corpus_directory()
    for index, row in enumerate(read_rows(corpus_directory / "unrated.csv")[:FILM_COUNT]):
        name = f"Home Video {index} (2015)"
        directory = server.directory / "media" / name
        directory.mkdir(parents=True)
        (directory / f"{name}.mkv").touch()
        shutil.copy(corpus_directory / row["path"], directory / f"{name}.en.srt")
        nfo = f"<movie>\n  <title>Home Video {index}</title>\n  <year>2015</year>\n</movie>\n"
        (directory / f"{name}.nfo").write_text(nfo)
    server.run("library", "add", "films", "--type", "directory", "--path", "media")


def check_library(server: Any) -> dict[str, bool]:
    original = _read_files(server)
    # A database outage may end a sync before its first write.
    for _ in range(MAX_ATTEMPTS):
        _kill_sync_after_first_write(server, original)
        if killed_count := _count_changes(original, _read_files(server)):
            break
    _run_until_success(server, *SYNC_ARGUMENTS)
    synced = _read_files(server)
    _run_until_success(server, *SYNC_ARGUMENTS)
    is_idempotent = _read_files(server) == synced
    while "no applied sync" not in _run_until_success(server, "library", "undo", "films"):
        pass
    written_count = _count_changes(original, synced)
    return {
        f"A library sync killed after {killed_count} of {written_count} writes resumes": (
            killed_count > 0 and written_count > FILM_COUNT / 2 and synced.keys() == original.keys()
        ),
        "A second sync writes nothing": is_idempotent,
        "Undo restores every byte": _read_files(server) == original,
    }


def _kill_sync_after_first_write(server: Any, original: dict[Path, bytes]) -> None:
    with server.log.open("a") as log:
        process = subprocess.Popen(
            [server.bin_directory / "matinee", *SYNC_ARGUMENTS],
            env=server.environment,
            stdout=subprocess.DEVNULL,
            stderr=log,
        )
    while process.poll() is None and all(
        path.read_bytes() == content for path, content in original.items()
    ):
        time.sleep(0.02)
    kill_tree(process)


def _run_until_success(server: Any, *arguments: str) -> str:
    """Run a command again after a failure, as its user would after an outage. Return its stdout."""
    for _ in range(MAX_ATTEMPTS):
        result = server.run(*arguments, check=False)
        with server.log.open("a") as log:
            log.write(result.stderr)
        if result.returncode == 0:
            return result.stdout
        time.sleep(3)
    raise RuntimeError(f"`matinee {' '.join(arguments)}` keeps failing: {result.stderr}")


def _read_files(server: Any) -> dict[Path, bytes]:
    """Read the NFO files, and any other file that a sync has created."""
    paths = (server.directory / "media").glob("*/*")
    return {path: path.read_bytes() for path in paths if path.suffix not in (".srt", ".mkv")}


def _count_changes(before: dict[Path, bytes], after: dict[Path, bytes]) -> int:
    return sum(after.get(path) != content for path, content in before.items())
