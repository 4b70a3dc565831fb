from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from ratings.catalogue.progress import ImportProgress
from ratings.management.base import DatabaseCommand, show_status_line
from ratings.sources.errors import SourceError

MAX_ROW_ERRORS_SHOWN = 100


class ImportCommand(DatabaseCommand):
    """Shows progress, reports each skipped row, and raises CommandError if any was skipped."""

    def run_import(self, progress: ImportProgress, **options: Any) -> None:
        raise NotImplementedError

    def handle(self, **options: Any) -> None:
        with show_status_line() as show_status:

            def write_message(message: str) -> None:
                with tqdm.external_write_mode():
                    self.stderr.write(message)

            def report_row_error(message: str) -> None:
                if progress.error_count <= MAX_ROW_ERRORS_SHOWN:
                    write_message(message)

            progress = ImportProgress(show_status, report_row_error, on_notice=write_message)
            try:
                self.run_import(progress, **options)
            except (OSError, SourceError, ValueError) as error:
                partial_note = f" What came before is kept. {progress}." if progress.counts else ""
                raise CommandError(f"{error}{partial_note}") from error
        self.stdout.write(f"{progress}." if progress.counts else "Nothing was imported.")
        if progress.error_count:
            is_truncated = progress.error_count > MAX_ROW_ERRORS_SHOWN
            note = f" (the first {MAX_ROW_ERRORS_SHOWN} are named)" * is_truncated
            raise CommandError(
                f"Rows left out: {progress.error_count:,}{note}. Mend them and run this again."
            )


class FileImportCommand(ImportCommand):
    """Passes its one positional argument to `import_file`."""

    file_metavar = "csv"
    file_help: str
    import_file: Callable[[Path, ImportProgress], None]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar=self.file_metavar, help=self.file_help)

    def run_import(self, progress: ImportProgress, **options: Any) -> None:
        self.import_file(options["file"], progress)
