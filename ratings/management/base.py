import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import InterfaceError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import AcquireReturnProxy, FileLock, Timeout
from tqdm import tqdm

from ratings.backup.diagnosis import diagnose_storage_error
from ratings.backup.staging import resolve_staged_restore


class DatabaseCommand(BaseCommand):
    """A command that first creates or migrates the database."""

    requires_system_checks: list[str] = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        with convert_storage_errors():
            prepare_database()
            return super().execute(*args, **options)


@contextmanager
def convert_storage_errors(prefix: str = "") -> Iterator[None]:
    """Turn a full disk, or a damaged or unreachable database, into a one-line CommandError."""
    try:
        yield
    except Exception as error:
        if diagnosis := diagnose_storage_error(error):
            context = f"{error} " if isinstance(error, CommandError) else prefix
            raise CommandError(f"{context}{diagnosis}") from error
        if isinstance(error, OperationalError | InterfaceError):
            reason = " ".join(str(error).split())
            raise CommandError(f"{prefix}The database is unavailable: {reason}") from error
        raise


@contextmanager
def exit_on_termination() -> Iterator[None]:
    """Raise SystemExit on SIGINT, SIGTERM or SIGHUP, so that temporary files are deleted."""
    previous_handlers = {
        number: signal.signal(number, lambda received, _: sys.exit(128 + received))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


@contextmanager
def show_status_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that sets the text of a status line, if standard error is a terminal."""
    tqdm.set_lock(threading.RLock())  # its default lock starts a resource tracker process
    with tqdm(bar_format="{desc} [{elapsed}]", leave=False, disable=None, miniters=0) as bar:

        def show_status(text: str) -> None:
            bar.set_description_str(text, refresh=False)
            bar.update(0)

        yield show_status


def prepare_database() -> None:
    """Resolve an interrupted restore, and apply any pending migrations."""
    # Commands may start concurrently on a new data directory.
    with FileLock(settings.DATA_DIR / "migrate.lock", mode=0o600):
        resolve_staged_restore()
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def acquire_serve_lock() -> AcquireReturnProxy:
    """Acquire the lock that allows one scheduler and one embedded broker per data directory."""
    try:
        return FileLock(settings.DATA_DIR / "serve.lock", mode=0o600).acquire(blocking=False)
    except Timeout as error:
        raise CommandError(f"Matinee is serving {settings.DATA_DIR}. Stop it first.") from error
