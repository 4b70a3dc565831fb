"""Replaces the database and models with a backup, after verifying and staging all of it."""

import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec
from django.db import DatabaseError, DataError, IntegrityError, connection, transaction
from django.db.migrations.exceptions import NodeNotFoundError

from ratings.backup.archive import (
    FORMAT_VERSION,
    INDEX_FILE,
    MODELS_PREFIX,
    BackupIndex,
    InvalidBackupError,
    Migration,
    find_damaged_models,
    verify_archive,
)
from ratings.backup.diagnosis import CORRUPTION_MESSAGE, DISK_FULL_MESSAGE, diagnose_storage_error
from ratings.backup.loading import load_tables
from ratings.backup.locking import DataInUseError
from ratings.backup.staging import (
    flush_to_disk,
    get_staged_database_path,
    get_staging_directory,
    resolve_staged_restore,
    write_commit_record,
)

NEWER_VERSION_MESSAGE = "It was made by a newer Matinee. Upgrade this one first."
# zipfile raises RuntimeError if a flag says "encrypted", and ValueError for a negative offset.
_ARCHIVE_ERRORS = (BadZipFile, EOFError, KeyError, RuntimeError, ValueError, zlib.error)


@dataclass
class RestoreResult:
    damaged_models: list[str] = field(default_factory=list)
    # Where the previous SQLite database is kept, if it was damaged.
    damaged_database_path: Path | None = None


def restore_backup(path: Path, *, allow_damaged_models: bool = False) -> RestoreResult:
    """Commit the backup at `path` with its original schema. If this raises, nothing has changed.

    The caller must hold the exclusive lock, and then call `resolve_staged_restore` and migrate.
    """
    resolve_staged_restore()
    get_staging_directory().mkdir(mode=0o700, parents=True)
    try:
        with _convert_archive_errors(), ZipFile(path) as archive:
            verify_archive(archive, path)
            index = msgspec.json.decode(archive.read(INDEX_FILE), type=BackupIndex)
            if index.format != FORMAT_VERSION:
                raise InvalidBackupError(NEWER_VERSION_MESSAGE)
            result = RestoreResult(_stage_models(archive, index, allow_damaged_models))
            if connection.vendor == "sqlite":
                _stage_sqlite_database(archive, index.migrations)
                result.damaged_database_path = _commit_sqlite_database()
            else:
                _replace_postgres_tables(archive, index.migrations)
    except BaseException:
        resolve_staged_restore()
        raise
    return result


def has_user_data() -> bool:
    """Return True if the database, at any schema version, has a readable title or user."""
    try:
        tables = {"ratings_film", "auth_user"} & {*connection.introspection.table_names()}
        with connection.cursor() as cursor:
            for table in tables:
                cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
                if cursor.fetchone():
                    return True
    except DatabaseError as error:
        # A damaged SQLite file is kept, so replacing it discards nothing.
        if connection.vendor != "sqlite" or diagnose_storage_error(error) != CORRUPTION_MESSAGE:
            raise
    return False


@contextmanager
def _convert_archive_errors() -> Iterator[None]:
    try:
        yield
    except InvalidBackupError:
        raise
    except NodeNotFoundError as error:
        raise InvalidBackupError(NEWER_VERSION_MESSAGE) from error
    except (*_ARCHIVE_ERRORS, msgspec.DecodeError, DataError, IntegrityError) as error:
        raise InvalidBackupError(f"It is damaged, or is not a Matinee backup ({error}).") from error


def _stage_models(archive: ZipFile, index: BackupIndex, allow_damaged_models: bool) -> list[str]:
    """Extract the models, and return the names of the damaged ones."""
    names = [name for name in archive.namelist() if name.startswith(MODELS_PREFIX)]
    archive.extractall(get_staging_directory(), names)
    damaged_models = {*find_damaged_models(get_staging_directory() / MODELS_PREFIX)}
    if (unexpected := damaged_models - {*index.damaged_models}) and not allow_damaged_models:
        raise InvalidBackupError(
            f"It holds damaged models: {', '.join(sorted(unexpected))}."
            " Add --allow-damaged-models to restore the rest."
        )
    return sorted({*damaged_models, *index.damaged_models})


def _replace_postgres_tables(archive: ZipFile, migrations: list[Migration]) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        existing_tables = connection.introspection.django_table_names(only_existing=True)
        for table in [*existing_tables, "django_migrations"]:
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} CASCADE")
        load_tables(archive, migrations)
        cursor.execute("SELECT pg_current_xact_id()")
        write_commit_record(cursor.fetchone()[0])


def _stage_sqlite_database(archive: ZipFile, migrations: list[Migration]) -> None:
    staged_path = get_staged_database_path()
    staged_path.write_bytes(b"")
    staged_path.chmod(0o600)
    live_settings = connection.settings_dict
    # No journal on disk: the file is discarded unless it is complete.
    pragmas = "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF; PRAGMA cache_size=-32000"
    connection.close()
    staged_settings = {"NAME": staged_path, "OPTIONS": {"init_command": pragmas}}
    connection.settings_dict = live_settings | staged_settings
    try:
        # SQLite can switch its foreign keys off only outside a transaction.
        connection.disable_constraint_checking()
        with transaction.atomic():
            load_tables(archive, migrations)
    finally:
        connection.close()
        connection.settings_dict = live_settings
    flush_to_disk(staged_path)


def _commit_sqlite_database() -> Path | None:
    """Rename the staged database into place. Return the old one's new path if it was damaged."""
    live_path = Path(connection.settings_dict["NAME"]).resolve()
    damaged_path = None
    if not _checkpoint_and_verify(live_path):
        damaged_path = Path(f"{live_path}.damaged-{datetime.now():%Y%m%d-%H%M%S}")
        for suffix in ("", "-wal"):
            if Path(f"{live_path}{suffix}").exists():
                _link_or_copy(Path(f"{live_path}{suffix}"), Path(f"{damaged_path}{suffix}"))
    write_commit_record()
    # SQLite would apply an old journal to the new file.
    for suffix in ("-wal", "-shm", "-journal"):
        Path(f"{live_path}{suffix}").unlink(missing_ok=True)
    get_staged_database_path().replace(live_path)
    flush_to_disk(live_path.parent)
    return damaged_path


def _checkpoint_and_verify(path: Path) -> bool:
    """Merge the WAL into the database at `path`, and return False if it is damaged."""
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            # In WAL mode, this fails while any other program has the database open.
            database.execute("PRAGMA locking_mode=EXCLUSIVE")
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise DataInUseError from error
        if diagnose_storage_error(error) == DISK_FULL_MESSAGE:
            raise
        return False


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copy(source, target)
