"""Backup creation, which is safe while the server runs."""

import base64
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from tqdm import tqdm

from ratings.backup.archive import (
    CHECKSUM_PLACEHOLDER,
    FORMAT_VERSION,
    INDEX_FILE,
    MODELS_PREFIX,
    BackupIndex,
    Migration,
    find_damaged_models,
    get_historical_models,
    is_valid_model,
    write_checksum,
)
from ratings.models import ModelVersion


def save_backup(path: Path) -> list[str]:
    """Write a backup to `path`, and return the names of the damaged or missing models."""
    migrations = MigrationLoader(connection).graph.leaf_nodes()
    index = BackupIndex(FORMAT_VERSION, migrations, _list_unusable_models())
    # Mode 0600 because it contains API keys; renamed to `path` only when complete.
    with tempfile.TemporaryDirectory(dir=path.parent) as directory:
        temporary_path = Path(directory, path.name)
        temporary_path.touch(mode=0o600)
        with ZipFile(
            temporary_path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.comment = CHECKSUM_PLACEHOLDER
            archive.writestr(INDEX_FILE, msgspec.json.encode(index))
            _write_tables(archive, migrations)
            for file in settings.MODELS_DIR.rglob("*"):
                name = file.relative_to(settings.MODELS_DIR).as_posix()
                archive.write(file, MODELS_PREFIX + name)
        write_checksum(temporary_path)
        temporary_path.replace(path)
    return index.damaged_models


def _list_unusable_models() -> list[str]:
    versions = ModelVersion.objects.exclude(directory_name="").only("directory_name")
    registered = [row.directory_name for row in versions if not is_valid_model(row.path)]
    return sorted({*registered, *find_damaged_models(settings.MODELS_DIR)})


def _write_tables(archive: ZipFile, migrations: list[Migration]) -> None:
    tables = get_historical_models(migrations)
    with _begin_read_snapshot():
        for name, model in tqdm(tables.items(), "Saving tables", disable=None):
            with archive.open(name, "w", force_zip64=True) as table:
                for row in model._base_manager.order_by("pk").values().iterator(200):
                    table.write(json.dumps(row, default=_serialize_value).encode() + b"\n")


@contextmanager
def _begin_read_snapshot() -> Iterator[None]:
    """Open a read transaction. `atomic` would block SQLite's writers for the whole backup."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _serialize_value(value: object) -> str:
    """Serialize `value` as a string that its field's `to_python` parses losslessly."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
