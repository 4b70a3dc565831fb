from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from ratings.importers.pooling.exporting import export_lines
from ratings.management.base import DatabaseCommand


class Command(DatabaseCommand):
    help = "Write this server's own predictions and verdicts, for another's import_answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="a new file; else standard output")

    def handle(self, **options: Any) -> None:
        path = options["file"]
        if path is None:
            for line in export_lines():
                self.stdout.write(line)
            return
        lines = list(export_lines())
        try:
            with path.open("x", encoding="utf-8") as file:
                file.writelines(lines)
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from error
        self.stdout.write(f"Films written to {path}: {len(lines) - 1:,}.")
