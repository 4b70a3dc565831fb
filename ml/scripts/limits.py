"""Input limits for the readers. Each is far above what a real film needs."""

from pathlib import Path

from ml.scripts.script import UnreadableScript

MAX_SCRIPT_BYTES = 20_000_000  # before and after decompression
MAX_LINE_CHARACTERS = 500_000  # a transcript of three hours on one line has 200,000
MAX_LINES = 400_000
MAX_PDF_PAGES = 500
MAX_ZIP_FILES = 100
MAX_SEASON_PACK_FILES = 500
MAX_ARCHIVE_DEPTH = 2
MAX_XML_TAGS = 500_000
MAX_XML_DEPTH = 50
# For a child process; see isolation.py.
MAX_MEMORY_BYTES = 500_000_000
READ_TIMEOUT_SECONDS = 10
VIDEO_TIMEOUT_SECONDS = 1800


def read_bounded(path: Path, max_bytes: int = MAX_SCRIPT_BYTES) -> bytes:
    """Read at most one byte more than `max_bytes`, so that the caller can detect a larger file."""
    with path.open("rb") as file:
        return file.read(max_bytes + 1)


def check_size(size: int) -> None:
    if size > MAX_SCRIPT_BYTES:
        raise UnreadableScript(
            f"This file is too large: a script may hold {MAX_SCRIPT_BYTES // 10**6} MB, "
            "zipped or not. Give the subtitles or screenplay of one film."
        )


def check_line_count(count: int) -> None:
    if count > MAX_LINES:
        raise UnreadableScript(
            f"This file has too many lines (the limit is {MAX_LINES:,}). Give one film's script."
        )


def check_lines(lines: list[str]) -> None:
    check_line_count(len(lines))
    if max(map(len, lines), default=0) > MAX_LINE_CHARACTERS:
        raise UnreadableScript(
            f"One line is too long (the limit is {MAX_LINE_CHARACTERS:,} characters), so this is "
            "no script. Give subtitles, a transcript or a screenplay."
        )
