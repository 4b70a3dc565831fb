"""Prepares the data directory while the settings load. Its errors end the process in one line."""

import contextlib
import os
import secrets
import stat
import tempfile
from pathlib import Path

# The directory itself keeps its mode, since it may hold files that are not Matinee's.
PRIVATE_FILE_PATTERNS = (
    *("matinee.sqlite3*", "broker.sqlite3*", "secret-key"),
    *("broker.lock", "data.lock", "migrate.lock", "serve.lock", "library-*.lock"),
)
PRIVATE_DIRECTORY_NAMES = ("models", "manifests")


def prepare_data_directory(directory: Path, database_files: list[Path]) -> None:
    """Create `directory` and `database_files`, and restrict Matinee's files to their owner."""
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in PRIVATE_DIRECTORY_NAMES:
            (directory / name).mkdir(mode=0o700, exist_ok=True)
        for path in database_files:
            # SQLite would create it 0644, and gives its WAL the database's mode.
            with contextlib.suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise _build_write_error(directory, error) from None
    patterns = [*PRIVATE_FILE_PATTERNS, *(f"{name}/**" for name in PRIVATE_DIRECTORY_NAMES)]
    for pattern in patterns:
        for path in directory.glob(pattern):
            # The file may have just been deleted, or be on a file system without modes.
            with contextlib.suppress(OSError):
                mode = path.lstat().st_mode
                if mode & 0o077 and not stat.S_ISLNK(mode):
                    path.chmod(mode & 0o700)


def get_or_create_secret(path: Path) -> str:
    """Return the generated SECRET_KEY, which is used when MATINEE_SECRET_KEY is unset."""
    try:
        if not path.exists():
            # os.link is atomic, so processes that start concurrently read the same key.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as temporary_file:
                temporary_file.write(secrets.token_urlsafe(50))
                temporary_file.flush()
                os.fsync(temporary_file.fileno())
                with contextlib.suppress(FileExistsError):
                    os.link(temporary_file.name, path)
        secret = path.read_text("utf-8", "surrogateescape").strip()
    except OSError as error:
        raise _build_write_error(path, error) from None
    if not secret or not "".join(secret.split()).isprintable():
        raise SystemExit(
            f"{path} is empty or is not text. Delete it, and Matinee generates a new secret key;"
            " staff then sign in again."
        )
    return secret


def _build_write_error(path: Path, error: OSError) -> SystemExit:
    return SystemExit(
        f"Cannot use {path}: {error.strerror}. Check its permissions and free disk space,"
        " or set MATINEE_DATA_DIR to another directory."
    )
