"""Keeps a restore from running while any other process uses the data.

Every Matinee process holds a shared lock on one file, and a restore takes it exclusively. The
kernel releases it when a process dies, and forked workers inherit it.
"""

import fcntl
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from django.conf import settings
from django.db import connection

# Long enough for the processes of a server that has just been stopped to exit.
LOCK_TIMEOUT_SECONDS = 3


class DataInUseError(Exception):
    def __str__(self) -> str:
        return (
            "Another process is using this server's data: a server, a worker or a command."
            " Stop it first."
        )


def acquire_shared_lock() -> None:
    """Hold the shared lock until this process exits. Waits for a running restore to finish."""
    if not _try_lock(fcntl.LOCK_SH):
        print("Waiting for a restore to finish.", file=sys.stderr)
        fcntl.flock(_open_lock_file(), fcntl.LOCK_SH)


@contextmanager
def acquire_exclusive_lock() -> Iterator[None]:
    """Raise DataInUseError unless this is the only process that uses the data."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    try:
        while not _try_lock(fcntl.LOCK_EX) or _has_other_database_clients():
            if time.monotonic() > deadline:
                raise DataInUseError
            time.sleep(0.1)
        yield
    finally:
        acquire_shared_lock()


def _has_other_database_clients() -> bool:
    """Detect Matinee processes that share the PostgreSQL database but not the data directory."""
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND application_name = current_setting('application_name')"
            " AND pid <> pg_backend_pid()"
        )
        return cursor.fetchone() is not None


def _try_lock(operation: int) -> bool:
    try:
        fcntl.flock(_open_lock_file(), operation | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@cache
def _open_lock_file() -> int:
    return os.open(settings.DATA_DIR / "data.lock", os.O_RDWR | os.O_CREAT, 0o600)
