from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ratings.backup.saving import save_backup
from ratings.management.base import DatabaseCommand, exit_on_termination


class Command(DatabaseCommand):
    help = "Save the database and trained models to one file. The server may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, nargs="?", help="Default: matinee-DATE-TIME.zip")

    def handle(self, *, file: Path | None, **_: Any) -> None:
        file = file or Path()
        if file.is_dir():
            file /= f"matinee-{datetime.now():%Y%m%d-%H%M%S}.zip"
        if file.exists():
            raise CommandError(f"{file} already exists. Choose another name.")
        try:
            with exit_on_termination():
                damaged_models = save_backup(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from error
        for name in damaged_models:
            self.stderr.write(
                f"The model {name} is damaged or missing, so this backup cannot restore it."
                " Keep an earlier backup, or train the model again."
            )
        self.stdout.write(f"Saved {file}. It holds keys and scripts, so keep it private.")
