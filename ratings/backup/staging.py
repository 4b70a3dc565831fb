"""Switches the database and the models together, even if a restore is killed.

A restore stages the models, writes a commit record, and then commits the database in one atomic
step: a rename on SQLite, a transaction on PostgreSQL. `resolve_staged_restore` installs the staged
models if that step happened and discards them if not. Every database command calls it first.
"""

import os
import shutil
import time
from pathlib import Path

from django.conf import settings
from django.db import connection

from ratings.backup.archive import MODELS_PREFIX, is_valid_model

COMMIT_RECORD_FILE = "commit"


def get_staging_directory() -> Path:
    # Inside MODELS_DIR, which may be a separate file system, so that renames are atomic.
    return settings.MODELS_DIR / ".restoring"


def get_staged_database_path() -> Path:
    database_path = Path(connection.settings_dict["NAME"]).resolve()
    return database_path.with_name(f"{database_path.name}.restoring")


def write_commit_record(transaction_id: str = "") -> None:
    """Flush the staged models, then record the PostgreSQL `transaction_id` that decides them."""
    staging_directory = get_staging_directory()
    temporary_path = staging_directory / f"{COMMIT_RECORD_FILE}.partial"
    temporary_path.write_text(transaction_id)
    for path in staging_directory.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
        flush_to_disk(path)
    temporary_path.replace(staging_directory / COMMIT_RECORD_FILE)
    flush_to_disk(staging_directory)


def resolve_staged_restore() -> None:
    """Finish a restore that committed, or discard one that did not. Idempotent."""
    staging_directory = get_staging_directory()
    if not staging_directory.exists():
        return
    commit_record = staging_directory / COMMIT_RECORD_FILE
    if commit_record.exists() and _has_committed(commit_record.read_text()):
        _install_staged_models(staging_directory)
    # First, because a record without a staged SQLite database means that the restore committed.
    commit_record.unlink(missing_ok=True)
    flush_to_disk(staging_directory)
    if connection.vendor == "sqlite":
        staged_path = get_staged_database_path()
        for path in staged_path.parent.glob(f"{staged_path.name}*"):
            path.unlink()
    shutil.rmtree(staging_directory)


def flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _has_committed(transaction_id: str) -> bool:
    if connection.vendor == "sqlite":
        return not transaction_id and not get_staged_database_path().exists()
    with connection.cursor() as cursor:
        while transaction_id:
            cursor.execute("SELECT pg_xact_status(%s)", [transaction_id])
            [status] = cursor.fetchone()
            if status != "in progress":
                return status == "committed"
            time.sleep(0.1)
    return False


def _install_staged_models(staging_directory: Path) -> None:
    for source in sorted(staging_directory.glob(f"{MODELS_PREFIX}*")):
        target = settings.MODELS_DIR / source.name
        if is_valid_model(target) and not is_valid_model(source):
            continue
        if target.exists(follow_symlinks=False):
            target.rename(staging_directory / f"replaced-{source.name}")
        source.rename(target)
    flush_to_disk(settings.MODELS_DIR)
