from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from ratings.backup.archive import InvalidBackupError
from ratings.backup.locking import DataInUseError, acquire_exclusive_lock
from ratings.backup.restoring import has_user_data, restore_backup
from ratings.management.base import convert_storage_errors, exit_on_termination, prepare_database
from ratings.models import Film, Worker


# Not a DatabaseCommand: the current database may be too damaged to migrate.
class Command(BaseCommand):
    help = "Restore a backup, made on either database. Stop the server first."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="Discard what this server holds now."
        )
        parser.add_argument(
            "--allow-damaged-models",
            action="store_true",
            help="Restore even if a model in the backup fails its checksum.",
        )

    def handle(self, *, file: Path, replace: bool, allow_damaged_models: bool, **_: Any) -> None:
        failure_prefix = f"Cannot restore {file}, so nothing changed. "
        try:
            with convert_storage_errors(failure_prefix), acquire_exclusive_lock():
                if not replace and has_user_data():
                    raise CommandError(
                        "This server already holds data. Add --replace to discard it."
                    )
                with exit_on_termination():
                    result = restore_backup(file, allow_damaged_models=allow_damaged_models)
        except (DataInUseError, InvalidBackupError, OSError) as error:
            raise CommandError(f"{failure_prefix}{error}") from error
        with convert_storage_errors(f"Restored {file}, but cannot upgrade its tables yet. "):
            prepare_database()
            Worker.objects.all().delete()
        if result.damaged_database_path:
            self.stdout.write(f"The damaged database is kept as {result.damaged_database_path}.")
        for name in result.damaged_models:
            self.stderr.write(
                f"The model {name} is damaged in this backup. An intact copy on this server is"
                " kept; otherwise train it again, or run `matinee models rollback` if it is active."
            )
        self.stdout.write(f"Restored {Film.objects.count():,} titles from {file}.")
