"""The backup's format: a zip of one JSON Lines file per table, the models, and an index.

The index names the migrations that had been applied, so a later Matinee can rebuild that
schema, load the rows, and migrate it like any other database. The zip's comment is a checksum of
all the bytes before it.
"""

import hashlib
import os
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

import msgspec
from django.db import models
from django.db.migrations.loader import MigrationLoader

from ml.storage import INFO_FILE, WEIGHTS_FILE, InvalidModelDirectoryError, read_info

FORMAT_VERSION = 1
INDEX_FILE = "matinee-backup.json"
MODELS_PREFIX = "models/"
CHECKSUM_PLACEHOLDER = b"sha256:" + b"0" * 64

Migration = tuple[str, str]


class BackupIndex(msgspec.Struct):
    format: int
    migrations: list[Migration] = []
    # The names of models that were already damaged when they were saved.
    damaged_models: list[str] = []


class InvalidBackupError(ValueError):
    """The file cannot be restored. The message is shown to the user."""


def get_historical_models(migrations: list[Migration]) -> dict[str, type[models.Model]]:
    """Return the historical model of each table after `migrations`, keyed by its archive path."""
    state = MigrationLoader(None).project_state(migrations)
    return {
        f"tables/{model._meta.db_table}.jsonl": model
        for model in state.apps.get_models(include_auto_created=True)
        if not model._meta.proxy
    }


def write_checksum(path: Path) -> None:
    """Replace the CHECKSUM_PLACEHOLDER that ends the zip at `path`, and flush it to disk."""
    with path.open("r+b") as file:
        file.write(_compute_checksum(file))
        file.flush()
        os.fsync(file.fileno())


def verify_archive(archive: ZipFile, path: Path) -> None:
    """Raise BadZipFile if any part of `archive`, which was opened from `path`, is damaged."""
    with path.open("rb") as file:
        if archive.comment:
            if _compute_checksum(file) != archive.comment:
                raise BadZipFile("its checksum does not match")
            return
        # Older backups have only each member's CRC. A damaged central directory can hide members,
        # so compare their number with that in the 22-byte end record.
        file.seek(-12, os.SEEK_END)
        if int.from_bytes(file.read(2), "little") != min(len(archive.infolist()), 0xFFFF):
            raise BadZipFile("its list of files is incomplete")
    for member in archive.infolist():
        archive.open(member).close()  # compares the two copies of its name


def find_damaged_models(models_directory: Path) -> list[str]:
    """Return the names of the models that fail verification. Unfinished ones are not listed."""
    return sorted(
        path.parent.name
        for path in models_directory.glob(f"*/{INFO_FILE}")
        if path.with_name(WEIGHTS_FILE).exists() and not is_valid_model(path.parent)
    )


def is_valid_model(directory: Path) -> bool:
    try:
        read_info(directory)
    except InvalidModelDirectoryError:
        return False
    return True


def _compute_checksum(file: BinaryIO) -> bytes:
    """Hash `file` up to its comment, and leave its position there."""
    remaining_bytes = os.fstat(file.fileno()).st_size - len(CHECKSUM_PLACEHOLDER)
    digest = hashlib.sha256()
    while remaining_bytes > 0 and (chunk := file.read(min(remaining_bytes, 1 << 20))):
        digest.update(chunk)
        remaining_bytes -= len(chunk)
    return b"sha256:" + digest.hexdigest().encode()
